#include "settings/formats/syntax.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text.hpp"
#include "settings/formats/json.hpp"

namespace mirrorlab::settings {
namespace {

std::string properties_value(std::string_view value) {
  std::string escaped;
  for (const char letter : value) {
    const bool would_be_skipped = escaped.empty() && (letter == ' ' || letter == '\t' || letter == '\f');
    if (letter == '\\' || letter == '\n' || letter == '\r' || would_be_skipped) escaped += '\\';
    escaped += letter == '\n' ? 'n' : letter == '\r' ? 'r' : letter;
  }
  return escaped;
}

}  // namespace

Syntax syntax_of(std::string_view bytes) {
  // What is left is the same in UTF-8 and UTF-16, with a byte-order mark or without.
  std::string ascii(bytes);
  std::erase_if(ascii, [](char letter) { return letter == 0 || static_cast<unsigned char>(letter) > 0x7F; });
  static const RE2 json(R"(\A(\s|//.*\n|/\*(?s:.*?)\*/)*(\{\s*([^{%#\s]|\z)|\[\s*[{\]]))");
  static const RE2 manifest(R"((\A|[\r\n])[- \t]*["']?(apiVersion["']?\s*:|kind["']?\s*:\s*["']?Kafka))");
  if (RE2::PartialMatch(ascii, json)) return Syntax::json;
  return RE2::PartialMatch(ascii, manifest) ? Syntax::yaml : Syntax::properties;
}

std::string setting_line(Syntax syntax, std::string_view key, std::string_view value) {
  if (syntax == Syntax::json) return json_text(key) + ": " + json_text(value);
  if (syntax == Syntax::yaml) return yaml_scalar(key) + ": " + yaml_scalar(value);
  return fmt::format("{} = {}", key, properties_value(value));
}

std::string yaml_scalar(std::string_view text) {
  static const RE2 plain(R"([A-Za-z_][\w./-]*|-Xm[sx]|0|-?[1-9][0-9]*([A-Za-z]i?)?)");
  static const RE2 reserved("(?i)null|y|n|yes|no|on|off");
  const std::string copy(text);
  return RE2::FullMatch(copy, plain) && !RE2::FullMatch(copy, reserved) ? copy : json_text(text);
}

}  // namespace mirrorlab::settings
