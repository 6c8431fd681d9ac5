#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "experiment/diagnosis.hpp"

namespace mirrorlab::lab {

// One thing that a worker said of itself.
struct Sign {
  enum class Kind {
    task_started,
    task_stopped,
    task_failed,
    retried,
    skipped,
    committed,
    commit_failed,
    rebalanced,
    coordinator_lost
  };

  Kind kind{};
  int task = 0;
  std::string error;
  Count count = 1;
  Duration took{};
};

// The limit that an error of either client family names.
Budget budget_in(const std::string& error);

// Reads one process's output: MirrorMaker 2's log, the Java producer's, or the JSON lines of our own programs.
class WorkerLog {
 public:
  using Settings = std::map<std::string, std::string>;

  std::vector<Sign> read(const std::vector<std::string>& lines);

  // What Apache's clients logged of their own configs: a task's consumer, and the producer of the data.
  [[nodiscard]] const Settings& consumer() const { return consumer_; }
  [[nodiscard]] const Settings& producer() const { return producer_; }

 private:
  void read_news(const std::string& line, std::vector<Sign>& signs);
  void read_settings(const std::string& line);

  Count retries_told_ = 0;
  std::optional<Settings> block_;
  Settings consumer_;
  Settings producer_;
};

}  // namespace mirrorlab::lab
