#include "settings/formats/encoding.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace mirrorlab::settings {
namespace {

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  unsigned followers = code < 0x800 ? 1 : 2;
  if (code >= 0x10000) followers = 3;
  text += static_cast<char>((0xFF80U >> followers) | (code >> (6 * followers)));
  while (followers-- > 0) text += static_cast<char>(0x80U | ((code >> (6 * followers)) & 0x3FU));
}

// What Windows PowerShell and Excel's "Unicode Text" write.
std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit_at = [&](std::size_t at) {
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit_at(at);
    if (code >= 0xD800 && code < 0xDC00 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit_at(at) & 0x3FFU);
    }
    append_utf8(text, code);
  }
  return text;
}

std::string without_mark(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return from_utf16(bytes.substr(2), false);
  if (bytes.starts_with("\xFE\xFF")) return from_utf16(bytes.substr(2), true);
  while (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  return std::string(bytes);
}

}  // namespace

std::string plain_text(std::string_view bytes, const std::string& file) {
  auto decoded = without_mark(bytes);
  if (decoded.ends_with('\x1A')) decoded.pop_back();  // The end-of-file mark of DOS.
  std::string text;
  char last = 0;
  for (const char letter : decoded) {
    if (static_cast<unsigned char>(letter) < '\t') {
      throw InputError({file, static_cast<int>(std::ranges::count(text, '\n')) + 1}, "this is not a text file",
                       "save it as plain text in UTF-8");
    }
    if (letter != '\n' || last != '\r') text += letter == '\r' ? '\n' : letter;
    last = letter;
  }
  return text;
}

}  // namespace mirrorlab::settings
