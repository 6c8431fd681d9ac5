#pragma once

#include <fmt/core.h>

#include <cmath>
#include <initializer_list>

#include "base/random.hpp"
#include "base/text.hpp"
#include "tests/scenarios/random_scenario.hpp"

namespace mirrorlab::runs {

// What the drawing of any kind of scenario needs: choices, and YAML to write them in.
class Drawing {
 public:
  [[nodiscard]] const DrawnScenario& drawn() const { return drawn_; }

 protected:
  using Keys = std::vector<std::string>;

  explicit Drawing(int seed) : random_(seed, "scenario") {
    drawn_.safe = chance(0.5);
    drawn_.roomy = chance(0.6);
    drawn_.warmup = pick({0, 0, 5});
    line(fmt::format("version: 1\nduration: {} s\nwarmup: {} s\ndrain: {} min\nseed: {}", drawn_duration, drawn_.warmup,
                     drawn_.safe && drawn_.roomy ? 30 : 3, seed));
    line(fmt::format("network: {}", chance(0.05) ? "reference" : "bounded"));
  }

  bool chance(double probability) { return random_.uniform() < probability; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_.below(static_cast<int>(choices.size()))];
  }
  // One time in three, sets the key to one of the choices.
  template <typename T>
  void vary(Keys& keys, std::string_view key, std::initializer_list<T> choices) {
    if (chance(1.0 / 3)) keys.push_back(fmt::format("{}: {}", key, pick(choices)));
  }

  static std::string map_of(const Keys& keys) { return "{" + join(keys, ", ") + "}"; }
  void line(const std::string& text) { drawn_.yaml += text + "\n"; }
  void thing(const std::string& name, const Keys& keys) { line("  " + name + ": " + map_of(keys)); }
  [[nodiscard]] double slowest() const { return drawn_.roomy ? 2e6 : 1e5; }

  // Returns its bandwidth.
  double draw_link(int number, int from_site) {
    const double bandwidth = pick({slowest(), 2e6, 1e8, 1e8});
    Keys keys{fmt::format("between: [site{}, site{}]", from_site, number + 1),
              fmt::format("rtt: {} ms", pick({2, 30, 150})), fmt::format("bandwidth: {:.0f} B/s", bandwidth)};
    vary(keys, "loss", {0.0001, drawn_.roomy ? 0.001 : 0.01});
    vary(keys, "max_window", {drawn_.roomy ? "64 KiB" : "16 KiB", "256 KiB"});
    vary(keys, "idle_timeout", {"never", "4 s", "20 s"});
    thing(fmt::format("link{}", number), keys);
    return bandwidth;
  }

  // All of a load but where it goes and how it is spread.
  Keys draw_volume() {
    const int rate = pick({3, 40, 200});
    const int later_rate = pick({rate, rate, 0, 2 * rate});
    const int backlog = pick({0, 0, 2000});
    record_size_ = pick({20, 1000, 1000, 3000});
    compression_ratio_ = pick({1, 1, 4});
    drawn_.records = rate * 10 + later_rate * (drawn_duration - 10);
    Keys keys{fmt::format("rate: {} records/s, steps: [{{at: 10 s, rate: {} records/s}}]", rate, later_rate),
              fmt::format("record_size: {} B, compression_ratio: {}", record_size_, compression_ratio_)};
    if (chance(0.3)) {
      keys.emplace_back("arrivals: poisson");
      drawn_.tolerance = 5 * std::sqrt(drawn_.records);
    }
    if (backlog > 0) keys.push_back(fmt::format("backlog: {} records, backlog_age: {} s", backlog, pick({1, 600})));
    drawn_.records += backlog;
    drawn_.backlog = backlog;
    return keys;
  }

  // Adds when it strikes, for how long and how often. `length_key` is empty for one that has no length.
  void add_fault(const std::string& kind, Keys keys, const std::string& length_key, int at_millis) {
    DrawnFault fault{kind};
    keys.push_back(fmt::format("kind: {}, at: {} ms", kind, at_millis));
    if (kind == "link_degrade") keys.emplace_back(pick({"rtt: 600 ms", "bandwidth: 20 kB/s", "loss: 0.1"}));
    const int length = pick({50, 2000, 12000, 40000});
    if (!length_key.empty()) keys.push_back(fmt::format("{}: {} ms", length_key, length));
    if (length_key == "for" && length < 40000 && chance(0.4)) {
      fault.times = 3;
      keys.push_back(fmt::format("times: 3, every: {} ms", length + pick({0, 300, 5000})));
    }
    drawn_.faults.push_back(fault);
    thing(fmt::format("fault{}", drawn_.faults.size()), keys);
  }

  Random random_;
  DrawnScenario drawn_;
  int record_size_ = 0;
  int compression_ratio_ = 1;
};

DrawnScenario draw_xdr_scenario(int seed);

}  // namespace mirrorlab::runs
