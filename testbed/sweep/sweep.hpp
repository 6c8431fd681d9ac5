#pragma once

#include <memory>
#include <span>

#include "testbed/run/runner.hpp"
#include "testbed/sweep/design.hpp"
#include "testbed/sweep/file.hpp"
#include "testbed/sweep/table.hpp"

// Many runs of one scenario, with a row for each.
namespace mirrorlab::sweep {

// What one run came to.
struct Outcome {
  bool passed = false;
  std::string error;
  Fields metrics;
};

// A run that crashes, or takes longer than `timeout` by the wall clock, is an outcome with an error.
Outcome attempt(Runner& runner, const ScenarioSource& source, std::optional<Duration> timeout, const Pulse& pulse = {});

// Which runs are done, and their rows. It does not mind who carries them out.
class Sweep {
 public:
  // Takes up the rows that `out` already holds. Throws InputError, and leaves the file alone, if any is of another
  // scenario.
  Sweep(Design design, const std::optional<std::string>& out, const Pulse& pulse = {});

  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] std::size_t resumed() const { return resumed_; }
  [[nodiscard]] std::size_t done() const { return done_; }
  [[nodiscard]] std::vector<std::size_t> pending() const;

  // Saves the row at once. Throws RunError.
  void record(std::size_t run, const Outcome& outcome);

  // Once nothing is pending, puts the file in order and closes it.
  void finish();
  void close() { file_.reset(); }
  [[nodiscard]] const Rows& table() const { return table_; }

 private:
  void take_up(Rows stored, const Pulse& pulse);
  void rewrite();

  Design design_;
  Rows table_;               // A row that is pending has no fingerprint.
  std::vector<Row> others_;  // In the file, of the same scenario, but not asked for this time.
  std::unique_ptr<File> file_;
  std::size_t resumed_ = 0;
  std::size_t done_ = 0;
};

// Those that this process may use.
int usable_cores();

// Carries out what is pending, one run at a time on each runner. `pulse` is called on this thread alone.
void run_pending(Sweep& sweep, std::span<Runner> runners, std::optional<Duration> timeout, const Pulse& pulse = {});

}  // namespace mirrorlab::sweep
