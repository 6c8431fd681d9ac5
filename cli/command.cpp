#include "cli/command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "base/text.hpp"

namespace mirrorlab::cli {
namespace {

namespace po = boost::program_options;

std::string see_help(const Command& command) { return fmt::format("see mirrorlab {} --help", command.name); }

// Abbreviations are refused, since a later option could change what one means in a user's script.
std::vector<po::option> tokenise(const Command& command, const std::vector<std::string>& words) {
  po::options_description known;
  std::vector<std::string> spellings;
  for (const auto& option : options_of(command)) {
    const auto names = option.name == "help" ? "help,h" : option.name;
    known.add_options()(names.c_str(), new po::untyped_value(option.value.empty()));
    spellings.push_back("--" + option.name);
  }
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(known).style(style).run().options;
  } catch (const po::unknown_option& error) {
    const auto word = split(error.get_option_name(), '=').front();
    throw usage_error(fmt::format("{} has no option {}", command.name, word),
                      suggestion(word, spellings, see_help(command)));
  } catch (const po::error& error) {
    throw usage_error(error.what(), see_help(command));
  }
}

void check_repeats(const Command& command, const Arguments& arguments) {
  for (const auto& option : command.options) {
    if (option.repeats || arguments.values(option.name).size() < 2) continue;
    throw usage_error(fmt::format("--{} is given more than once", option.name), "give it once");
  }
}

void check_operands(const Command& command, const Arguments& arguments) {
  const std::size_t most = command.operand.empty() ? 0 : 1;
  const bool takes_many = command.operand.ends_with("...");
  if (arguments.operands.size() > most && !takes_many) {
    // What follows an equals sign may be a secret.
    const auto& extra = arguments.operands[most];
    const auto parts = split(extra, '=');
    throw usage_error(
        fmt::format("'{}' is one word more than {} takes", parts.size() > 1 ? parts[0] + "=..." : extra, command.name),
        "give each value its own option, and quote one that has a blank; " + see_help(command));
  }
  if (arguments.operands.size() < most && !command.operand_optional) {
    throw usage_error(fmt::format("{} needs a {}", command.name, split(command.operand, '.').front()),
                      "for example: " + command.example);
  }
}

}  // namespace

std::vector<std::string> Arguments::values(const std::string& option) const {
  return has(option) ? options.at(option) : std::vector<std::string>{};
}

std::optional<std::string> Arguments::value(const std::string& option) const {
  const auto given = values(option);
  if (given.empty()) return std::nullopt;
  return given.back();
}

std::vector<Option> options_of(const Command& command) {
  auto options = command.options;
  options.push_back({.name = "json", .meaning = "Print one JSON object and nothing else"});
  options.push_back({.name = "help", .meaning = "Print this help"});
  return options;
}

Arguments parse(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments;
  for (const auto& token : tokenise(command, words)) {
    auto& values = token.string_key.empty() ? arguments.operands : arguments.options[token.string_key];
    values.insert(values.end(), token.value.begin(), token.value.end());
    if (!token.string_key.empty() && !token.value.empty() && token.value.front().starts_with("--")) {
      throw usage_error(fmt::format("--{} needs a value", token.string_key), see_help(command));
    }
  }
  if (arguments.has("help")) return arguments;
  check_repeats(command, arguments);
  check_operands(command, arguments);
  return arguments;
}

InputError usage_error(std::string cause, std::string fix) {
  return {{"command line"}, std::move(cause), std::move(fix)};
}

std::string suggestion(const std::string& word, const std::vector<std::string>& known, const std::string& otherwise) {
  auto match = nearest(word, known);
  const auto longer = std::ranges::find_if(known, [&](const auto& name) { return name.starts_with(word); });
  if (!match && word.size() > 1 && longer != known.end()) match = *longer;
  return match ? fmt::format("did you mean {}?", *match) : otherwise;
}

}  // namespace mirrorlab::cli
