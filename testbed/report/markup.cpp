#include "testbed/report/markup.hpp"

#include "testbed/report/style.hpp"

namespace mirrorlab::report {

std::string escaped(std::string_view text) {
  std::string safe;
  for (bool more = true; more;) {
    const auto end = text.find('\n');
    for (const char letter : printable(text.substr(0, end), {.unicode = true})) {
      switch (letter) {
        case '&': safe += "&amp;"; break;
        case '<': safe += "&lt;"; break;
        case '>': safe += "&gt;"; break;
        case '"': safe += "&quot;"; break;
        case '\'': safe += "&#39;"; break;
        default: safe += letter;
      }
    }
    more = end != std::string_view::npos;
    if (more) safe += '\n';
    text.remove_prefix(more ? end + 1 : 0);
  }
  return safe;
}

}  // namespace mirrorlab::report
