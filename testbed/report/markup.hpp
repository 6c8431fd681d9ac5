#pragma once

#include <string>
#include <string_view>

namespace mirrorlab::report {

// Safe as an element's content and inside a quoted attribute, in HTML and SVG alike.
std::string escaped(std::string_view text);

}  // namespace mirrorlab::report
