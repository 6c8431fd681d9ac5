#pragma once

#include "settings/formats/node.hpp"

namespace mirrorlab::reader {

using settings::is_override;
using settings::Node;

}  // namespace mirrorlab::reader
