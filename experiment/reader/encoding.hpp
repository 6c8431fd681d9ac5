#pragma once

#include "settings/formats/encoding.hpp"

namespace mirrorlab::reader {

using settings::plain_text;

}  // namespace mirrorlab::reader
