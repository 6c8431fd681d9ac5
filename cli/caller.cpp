#include "cli/caller.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>

#include <csignal>
#include <iostream>
#include <iterator>

#include "cli/output.hpp"
#include "testbed/run/packed.hpp"

namespace mirrorlab::cli {
namespace {

bool serving = false;

}  // namespace

void serve_caller() {
  serving = true;
  // The caller stops a command with SIGTERM, whatever it does about that signal itself.
  std::signal(SIGTERM, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

bool has_caller() { return serving; }

void tell_caller(std::string_view kind, const std::string& json) {
  if (serving) print_aside(fmt::format("{{\"{}\": {}}}\n", kind, json));
}

std::optional<ScenarioSource> scenario_from_caller(const std::string& operand) {
  if (!serving || operand != "<caller>.yaml") return std::nullopt;
  static const std::string packed(std::istreambuf_iterator<char>(std::cin), {});
  return unpack(packed);
}

}  // namespace mirrorlab::cli
