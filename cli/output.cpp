#include "cli/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "base/files.hpp"
#include "cli/caller.hpp"
#include "experiment/json.hpp"

namespace mirrorlab::cli {
namespace {

int print_failure = 0;  // An errno.
bool answered = false;

std::string json_of(const Diagnostic& error) {
  const auto or_null = [](const std::string& text) { return text.empty() ? "null" : json_string(text); };
  return fmt::format(R"({{"error": {{"file": {}, "line": {}, "cause": {}, "fix": {}}}}})", or_null(error.where.file),
                     error.where.line > 0 ? std::to_string(error.where.line) : "null", json_string(error.cause),
                     or_null(error.fix));
}

}  // namespace

report::Page output_page() { return report::Page(report::style_of(STDOUT_FILENO)); }

void print(std::string_view text) {
  if (print_failure == 0) print_failure = write_all(STDOUT_FILENO, text);
}

void require_printed() {
  if (const int error = std::exchange(print_failure, 0)) {
    throw RunError("cannot write to standard output: " + std::generic_category().message(error));
  }
}

void print_answer(bool as_json, const std::string& json, const std::string& text) {
  tell_caller("summary", json_string(text));
  print(as_json ? json + "\n" : text);
  answered = true;
}

void print_aside(std::string_view text) { write_all(STDERR_FILENO, text); }

void print_warnings(const std::vector<std::string>& warnings) {
  report::Page page(report::style_of(STDERR_FILENO));
  for (const auto& warning : warnings) page.unwrapped("warning: " + warning, report::Tone::caution);
  print_aside(page.text());
}

void print_error(const Diagnostic& error, std::string_view headline, bool json) {
  report::Page page(report::style_of(STDERR_FILENO));
  page.unwrapped(fmt::format("{}: {}", error.where.file.empty() ? "mirrorlab" : error.where.text(), headline),
                 report::Tone::bad);
  page.unwrapped("  cause: " + error.cause);
  if (!error.fix.empty()) page.unwrapped("  fix:   " + error.fix);
  print_aside(page.text());
  if (json && !answered) write_all(STDOUT_FILENO, json_of(error) + "\n");
}

std::string json_string(std::string_view text) { return ascii_line(text); }

}  // namespace mirrorlab::cli
