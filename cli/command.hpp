#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace mirrorlab::cli {

enum class Status { fine = 0, unmet = 1, bad_input = 2, could_not_run = 3 };

struct Option {
  std::string name;     // Without its dashes.
  std::string value;    // What help calls its value; empty for a switch.
  std::string meaning;  // Empty keeps it out of help.
  bool repeats = false;
};

struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>> options;  // Those given, each with its values in order.

  [[nodiscard]] bool has(const std::string& option) const { return options.contains(option); }
  [[nodiscard]] std::vector<std::string> values(const std::string& option) const;
  [[nodiscard]] std::optional<std::string> value(const std::string& option) const;
};

struct Command {
  std::string name;
  std::string operand;  // What help calls the one word that it takes: empty for none, and FILE... for several.
  bool operand_optional = false;
  std::string summary;
  std::vector<Option> options;  // Beside --json and --help, which every command takes.
  std::string example;
  Status (*run)(const Arguments&) = nullptr;
};

// In the order in which help shows them.
const std::vector<Command>& commands();

// The words after a command's name. Throws InputError. With --help, the operand may be missing.
Arguments parse(const Command& command, const std::vector<std::string>& words);

std::vector<Option> options_of(const Command& command);

InputError usage_error(std::string cause, std::string fix);

// "did you mean X?" if one of `known` is close to `word`, else `otherwise`.
std::string suggestion(const std::string& word, const std::vector<std::string>& known, const std::string& otherwise);

}  // namespace mirrorlab::cli
