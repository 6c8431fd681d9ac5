#pragma once

#include <functional>
#include <map>

#include "experiment/source.hpp"
#include "testbed/sweep/points.hpp"

namespace mirrorlab::sweep {

inline constexpr int format_version = 1;

// Called often during long work. It may throw to abandon that.
using Pulse = std::function<void()>;

std::vector<std::uint64_t> seeds_from(std::uint64_t first, std::size_t count);

// The runs of a sweep, each of which is known to read without error. They are numbered point by point, and within a
// point seed by seed.
class Design {
 public:
  // Throws InputError, naming the point.
  Design(ScenarioSource base, std::vector<Point> points, std::vector<std::uint64_t> seeds, const Pulse& pulse = {});

  [[nodiscard]] std::size_t runs() const { return points_.size() * seeds_.size(); }
  [[nodiscard]] const Point& point_of(std::size_t run) const { return points_.at(run / seeds_.size()).point; }
  [[nodiscard]] std::uint64_t seed_of(std::size_t run) const { return seeds_[run % seeds_.size()]; }
  // It holds all its files.
  [[nodiscard]] ScenarioSource source_of(std::size_t run) const;

  // "FORMAT/RELEASE/HASH". The hash covers the scenario's text, its overrides and every file that it reads there.
  [[nodiscard]] const std::string& fingerprint_of(std::size_t run) const;
  // The same for a point that need not be among these. Empty if the scenario cannot be read there.
  [[nodiscard]] std::string fingerprint_at(const Point& point) const;

  // With its settings in the order of paths(), in which they are applied.
  [[nodiscard]] Point in_order(Point point) const;

  [[nodiscard]] const std::string& name() const { return base_.name; }
  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }
  [[nodiscard]] const std::vector<std::string>& metrics() const { return metrics_; }
  [[nodiscard]] const std::vector<std::string>& expected_metrics() const { return expected_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Checked {
    Point point;
    std::vector<std::string> files;  // Those that only its own settings name.
    std::string fingerprint;
  };

  void add_columns(const Scenario& scenario);

  ScenarioSource base_;
  std::vector<Checked> points_;
  std::map<std::string, std::string> point_files_;  // Once each, however many points name them.
  std::vector<std::uint64_t> seeds_;
  std::vector<std::string> paths_;
  std::vector<std::string> metrics_;
  std::vector<std::string> expected_;
  std::vector<std::string> warnings_;
};

}  // namespace mirrorlab::sweep
