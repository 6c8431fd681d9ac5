#include "cli/progress_bar.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "cli/caller.hpp"
#include "cli/output.hpp"

namespace mirrorlab::cli {
namespace {

constexpr int bar_width = 30;

// One short of the terminal's width: a line that wraps cannot be drawn over.
std::size_t room() {
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return (known ? size.ws_col : 80) - 1;
}

}  // namespace

ProgressBar::~ProgressBar() {
  if (drawn_ > 0) print_aside("\r" + std::string(drawn_, ' ') + "\r");
}

void ProgressBar::show(double share, const std::string& note) {
  share = share > 0 ? std::min(share, 1.0) : 0;
  if (has_caller()) return tell_caller("progress", fmt::format("[{:.4f}, {}]", share, json_string(note)));
  if (std::chrono::steady_clock::now() < due_ || isatty(STDERR_FILENO) == 0) return;
  const std::string done(static_cast<std::size_t>(share * bar_width), '#');
  auto line = fmt::format("[{:-<{}}] {:3}%  {}", done, bar_width, static_cast<int>(share * 100), note);
  drawn_ = std::min(std::max(drawn_, line.size()), room());
  line.resize(drawn_, ' ');
  print_aside("\r" + line);
}

}  // namespace mirrorlab::cli
