#include "cli/help.hpp"

#include "base/text.hpp"
#include "testbed/report/page.hpp"

namespace mirrorlab::cli {
namespace {

std::string synopsis(const Command& command) {
  if (command.operand.empty()) return command.name;
  return command.name + " " + (command.operand_optional ? "[" + command.operand + "]" : command.operand);
}

// Plain even on a terminal, since --json wraps the same text.
report::Page page_for(const std::string& usage, const std::string& summary) {
  report::Page page({});
  page.wrapped("Usage: ", "mirrorlab " + usage + " [OPTION]...");
  page.gap();
  page.wrapped("", summary + ".");
  return page;
}

}  // namespace

std::string program_help() {
  auto page = page_for(
      "COMMAND", "What will this Kafka replication set-up do, at this load, when this breaks? Find out by simulation");
  report::Page::Rows rows;
  for (const auto& command : commands()) rows.emplace_back(synopsis(command), command.summary);
  page.heading("Commands");
  page.definitions(rows);
  page.heading("Options");
  page.definitions({{"--help", "Print this help; after a command, its own"}, {"--version", "Print the version"}});
  page.heading("Exit status");
  page.definitions({{"0", "Fine"},
                    {"1", "An expectation is not met, or an error was found"},
                    {"2", "Bad input or usage"},
                    {"3", "The run could not be carried out"}});
  page.heading("Examples");
  for (const char* example : {"run broker-crash", "check mm2.properties", "init mm2.properties", "run scenario.yaml"})
    page.unwrapped(std::string("  mirrorlab ") + example);
  return page.text();
}

std::string help_for(const Command& command) {
  auto page = page_for(synopsis(command), command.summary);
  report::Page::Rows rows;
  for (const auto& option : options_of(command)) {
    if (!option.meaning.empty()) rows.emplace_back(trim("--" + option.name + " " + option.value), option.meaning);
  }
  page.heading("Options");
  page.definitions(rows);
  page.heading("Example");
  page.unwrapped("  " + command.example);
  return page.text();
}

}  // namespace mirrorlab::cli
