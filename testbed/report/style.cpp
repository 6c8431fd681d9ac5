#include "testbed/report/style.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "base/text.hpp"

namespace mirrorlab::report {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool locale_is_utf8() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const auto locale = lowercase(variable(name));
    if (!locale.empty()) return locale.find("utf-8") != std::string::npos || locale.find("utf8") != std::string::npos;
  }
  return false;
}

struct Character {
  std::uint32_t code = 0;
  std::size_t size = 1;
  bool valid = true;  // If not, `code` is one stray byte.
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size == 0) return {.code = lead};
  const Character stray{.code = lead, .valid = false};
  if (size < 2 || size > 4 || size > text.size()) return stray;

  std::uint32_t code = lead & (0x7FU >> size);
  for (const char next : text.substr(1, size - 1)) {
    if ((next & 0xC0) != 0x80) return stray;
    code = code << 6U | (next & 0x3F);
  }
  constexpr std::array<std::uint32_t, 3> least{0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < least[size - 2] || code > 0x10FFFF || surrogate) return stray;
  return {.code = code, .size = size};
}

// Control characters, and the invisible ones that break lines or turn text round.
bool steers(std::uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x61C || (code >= 0x200B && code <= 0x200F) ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2060 && code <= 0x2069) || code == 0xFEFF;
}

// East Asian scripts and emoji take two. Erring on the wide side only ends a line early.
int columns_of(std::uint32_t code) { return code >= 0x2E80 || (code >= 0x1100 && code <= 0x115F) ? 2 : 1; }

}  // namespace

Style style_of(int descriptor) {
  return {.colour = isatty(descriptor) == 1 && variable("NO_COLOR").empty() && variable("TERM") != "dumb",
          .unicode = locale_is_utf8()};
}

std::string paint(std::string_view text, Tone tone, Style style) {
  if (!style.colour || tone == Tone::plain) return std::string(text);
  constexpr std::array codes{"0", "1", "1;32", "1;33", "1;31"};
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), text);
}

std::string printable(std::string_view text, Style style) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, size, valid] = first_character(text);
    if (valid && !steers(code) && (size == 1 || style.unicode)) {
      shown += text.substr(0, size);
    } else if (size == 1) {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += code > 0xFFFF ? fmt::format("\\U{:08x}", code) : fmt::format("\\u{:04x}", code);
    }
    text.remove_prefix(size);
  }
  return shown;
}

int width_of(std::string_view text) {
  int width = 0;
  while (!text.empty()) {
    const auto character = first_character(text);
    width += columns_of(character.code);
    text.remove_prefix(character.size);
  }
  return width;
}

std::string_view fitting(std::string_view text, int width) {
  std::size_t end = 0;
  while (end < text.size()) {
    const auto character = first_character(text.substr(end));
    width -= columns_of(character.code);
    if (width < 0) break;
    end += character.size;
  }
  return text.substr(0, end);
}

}  // namespace mirrorlab::report
