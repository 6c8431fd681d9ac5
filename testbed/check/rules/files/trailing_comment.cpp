#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

// Within quotes, as in a JAAS password, a # is meant.
bool has_comment(std::string_view value) {
  bool quoted = false;
  for (std::size_t at = 1; at < value.size(); ++at) {
    if (value[at - 1] == '"') quoted = !quoted;
    if (!quoted && value[at] == '#' && (value[at - 1] == ' ' || value[at - 1] == '\t')) return true;
  }
  return false;
}

}  // namespace

extern const Rule trailing_comment{
    .code = "FIL004",
    .summary = "a comment is part of the value",
    .why =
        "In a properties file, `#` and `!` start a comment only at the start of a line. After a number, a flag or an "
        "address they make it invalid. After other text they silently change it, as when a log directory gets a "
        "comment in its name.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.kafka.relay(settings::Flaw::trailing_comment, findings);
      for (const auto& line : setup.kafka.lines) {
        if (line.syntax != Syntax::properties || !has_comment(line.value) || setup.kafka.has_fault_at(line)) continue;
        const bool is_parsed =
            line.key.ends_with("bootstrap.servers") || line.key.ends_with("listeners") || line.key == "process.roles";
        findings.add(
            is_parsed ? Severity::error : Severity::warning, line,
            "the comment after " + (line.key.empty() ? "this line's key" : line.key) + " is read as part of its value",
            "move the comment to a line of its own");
      }
    }};

}  // namespace mirrorlab::check
