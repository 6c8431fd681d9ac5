#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "experiment/result.hpp"

namespace mirrorlab::lab {

// The run's clock, which stands at 0 until it is started, and what happened by it.
class Journal {
 public:
  void start() { epoch_ = std::chrono::steady_clock::now(); }
  [[nodiscard]] bool started() const { return epoch_.has_value(); }
  // From here on it stands still, and nothing more is recorded.
  void stop() { end_ = now(); }
  [[nodiscard]] bool running() const { return epoch_ && !end_; }

  [[nodiscard]] Instant now() const {
    if (end_) return *end_;
    return epoch_ ? Instant{std::chrono::steady_clock::now() - *epoch_} : Instant{};
  }

  void record(std::string_view kind, const std::string& where, std::string message) {
    constexpr int most_of_a_kind = 200;
    if (running() && ++counts_[std::string(kind)] <= most_of_a_kind)
      events_.push_back({to_seconds(now()), std::string(kind), where, std::move(message)});
  }
  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }

  [[nodiscard]] const std::vector<RunEvent>& events() const { return events_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::optional<std::chrono::steady_clock::time_point> epoch_;
  std::optional<Instant> end_;
  std::map<std::string, int> counts_;
  std::vector<RunEvent> events_;
  std::vector<std::string> warnings_;
};

}  // namespace mirrorlab::lab
