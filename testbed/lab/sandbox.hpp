#pragma once

#include <array>
#include <csignal>
#include <functional>
#include <memory>

#include "testbed/lab/process.hpp"

namespace mirrorlab::lab {

// What must go on while the lab, which has one thread, waits for a tool.
using Chores = std::function<void()>;

// A temporary folder and a process group, neither of which outlives this object or this process: a janitor outside
// the group clears them away once its input closes, which also SIGKILL brings about.
//
// While it exists, Ctrl-C, SIGTERM and SIGHUP make pause() throw, so that destructors can tidy up elsewhere too.
class Sandbox {
 public:
  // At its end, its logs and config files are copied to `keep_logs_in`.
  explicit Sandbox(const Path& parent, std::optional<Path> keep_logs_in = std::nullopt);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  [[nodiscard]] const Path& folder() const { return folder_; }

  // Its output goes to NAME.log.
  [[nodiscard]] std::unique_ptr<Process> start(const std::string& name, const Words& command) const;
  // Runs a tool to its end. Throws RunError if it fails.
  void run(
      const Words& command, const Chores& meanwhile = [] {}) const;
  [[nodiscard]] bool succeeds(const Words& command) const;

 private:
  void copy_logs(const Path& to) const noexcept;
  [[nodiscard]] std::unique_ptr<Process> finish(const Words& command, const Chores& meanwhile) const;

  Path folder_;
  std::optional<Path> keep_logs_in_;
  std::unique_ptr<Process> anchor_;  // Leads the group, so that its id cannot pass to a stranger.
  std::unique_ptr<Process> janitor_;
  std::array<struct sigaction, 3> former_handlers_{};
};

// Throws RunError if the user has interrupted the run.
void pause(Duration duration);

// Whether `holds` came true in time.
bool wait_until(const std::function<bool()>& holds, Duration patience, Duration glance = 10ms);

}  // namespace mirrorlab::lab
