#include "testbed/report/shell.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "settings/secrets.hpp"

namespace mirrorlab::report {
namespace {

std::string quoted(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-./=:,+").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return text + "'";
}

std::string without_secret(const std::string& assignment) {
  const auto text = lowercase(assignment);
  const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  const bool may_be_secret = settings::mentions_secret(text) || has("key=") || has("key:") || has("auth") || has("://");
  return may_be_secret ? assignment.substr(0, assignment.find('=')) + "=HIDDEN" : assignment;
}

}  // namespace

std::string shell_command(const std::string& command, const std::vector<std::string>& operands,
                          const ShellOptions& options) {
  std::string line = "mirrorlab " + command;
  for (const auto& operand : operands) line += " " + quoted(operand.starts_with('-') ? "./" + operand : operand);
  for (const auto& [name, value] : options) {
    line += " --" + name;
    if (value) line += " " + quoted(name == "set" ? without_secret(*value) : *value);
  }
  return line;
}

}  // namespace mirrorlab::report
