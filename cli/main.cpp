#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <new>

#include "base/text.hpp"
#include "cli/caller.hpp"
#include "cli/command.hpp"
#include "cli/help.hpp"
#include "cli/output.hpp"

namespace mirrorlab::cli {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view not_carried_out = "the command could not be carried out";

// Else the first file that is opened would take a closed stream's number, and get what is printed. Writes still fail.
void plug_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

// Found without parsing, so that an error in the other words is reported as JSON too.
bool wants_json(const Words& words) {
  const auto end = std::ranges::find(words, "--");
  return std::find(words.begin(), end, "--json") != end;
}

const Command& command_named(const std::string& word) {
  Words names;
  for (const auto& command : commands()) {
    if (command.name == word) return command;
    names.push_back(command.name);
  }
  const auto use = "start with a command: " + join(names, ", ");
  if (!word.starts_with('-')) throw usage_error("there is no command '" + word + "'", suggestion(word, names, use));
  const auto option = split(word, '=').front();
  throw usage_error("there is no option " + option + " before a command",
                    suggestion(option, {"--help", "--version"}, use));
}

Status print_help(const std::string& text, bool json) {
  print(json ? "{\"help\": " + json_string(text) + "}\n" : text);
  return Status::fine;
}

Status dispatch(Words words, bool json) {
  const auto first = std::ranges::find_if(words, [](const auto& word) { return word != "--json"; });
  if (first == words.end())
    throw usage_error("no command is given", "try mirrorlab run broker-crash, or mirrorlab --help");
  const auto name = std::move(*first);
  words.erase(first);

  if (name == "--help" || name == "-h" || name == "help") {
    std::erase(words, "--json");
    return print_help(words.empty() ? program_help() : help_for(command_named(words.front())), json);
  }
  if (name == "--version") {
    print(json ? "{\"mirrorlab\": \"" MIRRORLAB_VERSION "\"}\n" : "mirrorlab " MIRRORLAB_VERSION "\n");
    return Status::fine;
  }
  const auto& command = command_named(name);
  const auto arguments = parse(command, words);
  return arguments.has("help") ? print_help(help_for(command), json) : command.run(arguments);
}

Status execute(Words words) {
  if (!words.empty() && words.front() == caller_option) {
    serve_caller();
    words.erase(words.begin());
  }
  const bool json = wants_json(words);
  try {
    const Status status = dispatch(words, json);
    require_printed();
    return status;
  } catch (const InputError& error) {
    print_error(error.diagnostic(), "bad input", json);
    return Status::bad_input;
  } catch (const std::bad_alloc&) {
    print_error({.cause = "it ran out of memory"}, not_carried_out, json);
    return Status::could_not_run;
  } catch (const std::exception& error) {
    print_error({.cause = error.what()}, not_carried_out, json);
    return Status::could_not_run;
  }
}

}  // namespace
}  // namespace mirrorlab::cli

int main(int count, char** words) {
  // A write that fails is dealt with where it is made.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  mirrorlab::cli::plug_closed_streams();
  return static_cast<int>(mirrorlab::cli::execute({words + std::min(count, 1), words + count}));
}
