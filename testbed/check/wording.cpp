#include "testbed/check/wording.hpp"

#include "base/format.hpp"

namespace mirrorlab::check {

std::string duration_text(double milliseconds) { return format_seconds(milliseconds / 1000); }

std::string size_text(double bytes) { return format_bytes(bytes); }

}  // namespace mirrorlab::check
