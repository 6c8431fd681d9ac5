#pragma once

#include "experiment/reader/node.hpp"
#include "settings/formats/yaml.hpp"

namespace mirrorlab::reader {

using settings::parse_flow_value;
using settings::parse_yaml;

}  // namespace mirrorlab::reader
