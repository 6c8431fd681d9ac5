#include "testbed/sweep/design.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "experiment/kinds.hpp"
#include "experiment/reader/limits.hpp"
#include "testbed/sweep/heeding.hpp"

namespace mirrorlab::sweep {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view set_prefix = "--set ";

void add_once(Words& words, const std::string& word) {
  if (std::ranges::find(words, word) == words.end()) words.push_back(word);
}

bool is_secret(const Setting& setting) {
  const auto path = lowercase(setting.path) + ":";
  const auto nested = setting.value.starts_with('{') ? lowercase(setting.value) : "";
  return std::ranges::any_of(
      Words{"password", "secret", "jaas.config", ".key", "key.pem", "user.info"}, [&](const std::string& ending) {
        return path.ends_with(ending + ":") || path.ends_with(ending + "]:") ||
               nested.find(ending + ":") != std::string::npos || nested.find(ending + "\":") != std::string::npos;
      });
}

void check(const Setting& setting) {
  const auto end = setting.path.find_first_of("=: \t\r\n");
  const Location where{setting.path.substr(0, end)};
  if (setting.path.empty() || end != std::string::npos) {
    throw InputError(where, "this is not a path", "write it as in dr.tasks or primary.topics[a.b].partitions");
  }
  if (setting.path == "seed") throw InputError(where, "the seed is not a setting to vary", "give a number of seeds");
  if (is_secret(setting)) {
    throw InputError(where, "this is a secret, which would be written into every row", "leave it out of the sweep");
  }
  if (std::ranges::any_of(setting.value, [](unsigned char letter) { return letter < ' '; })) {
    throw InputError(where, "a value holds a line break or another control character", "write it on one line");
  }
}

Words paths_in(std::vector<Point>& points) {
  Words paths;
  for (Point& point : points) {
    std::set<std::string> own;
    for (Setting& setting : point) {
      setting.value = std::string(trim(setting.value));
      check(setting);
      if (!own.insert(setting.path).second) throw InputError({setting.path}, "it is varied twice", "name it once");
      add_once(paths, setting.path);
    }
  }
  return paths;
}

// The user wrote no --set for a setting of the sweep.
std::string without_set(const std::string& place, const Point& point) {
  const auto is_there = [&](const Setting& setting) {
    return (place + ":").starts_with(std::string(set_prefix) + setting.path + ":");
  };
  return std::ranges::any_of(point, is_there) ? place.substr(set_prefix.size()) : place;
}

// Rows name their own seeds, and the path by which the scenario was opened changes nothing.
std::string fingerprint(const ScenarioSource& base, const std::map<std::string, std::string>& files) {
  ScenarioSource identity{.text = base.text, .overrides = base.overrides, .files = files};
  std::erase_if(identity.overrides, [](const std::string& setting) { return setting.starts_with("seed="); });
  return fmt::format("v{}/{}/{:016x}", format_version, MIRRORLAB_VERSION, Random(0, encode(identity)).next());
}

// As many as can be read back from its file.
void require_few_cells(std::size_t runs, std::size_t columns) {
  constexpr std::size_t own_columns = 4;  // The seed, the verdict, the error and the fingerprint.
  if ((runs + 1) * (columns + own_columns) <= reader::limits::csv_cells) return;
  throw InputError(
      {}, fmt::format("the table of this sweep would have over {}", counted(reader::limits::csv_cells, "cell")),
      "take fewer values or seeds, or split it");
}

ScenarioSource with_point(ScenarioSource source, const Point& point) {
  for (const auto& [path, value] : point) source.overrides.push_back(path + "=" + value);
  return source;
}

Scenario read_at(const Point& point, ScenarioSource& source) {
  try {
    return read_scenario(source);
  } catch (const InputError& error) {
    const auto& [where, cause, fix] = error.diagnostic();
    throw InputError({without_set(where.file, point), where.line}, fmt::format("{} (with {})", cause, text_of(point)),
                     fix);
  }
}

}  // namespace

std::vector<std::uint64_t> seeds_from(std::uint64_t first, std::size_t count) {
  require_few_enough(1, count);
  std::vector<std::uint64_t> seeds(count);
  std::iota(seeds.begin(), seeds.end(), first);
  return seeds;
}

Design::Design(ScenarioSource base, std::vector<Point> points, std::vector<std::uint64_t> seeds, const Pulse& pulse)
    : base_(std::move(base)), seeds_(std::move(seeds)) {
  if (points.empty() || seeds_.empty()) {
    throw InputError({}, "this sweep has no runs", "give each setting a value, and at least one seed");
  }
  require_few_enough(points.size(), seeds_.size());
  if (std::set(seeds_.begin(), seeds_.end()).size() < seeds_.size()) {
    throw InputError({}, "a seed is listed twice", "list each once");
  }
  paths_ = paths_in(points);
  read_scenario(base_);

  std::set<Point> seen;
  std::set<std::string> warned;
  std::map<std::string, Heeding> heedings;
  for (Point& given : points) {
    if (pulse) pulse();
    Checked& checked = points_.emplace_back();
    checked.point = in_order(std::move(given));
    if (!seen.insert(checked.point).second) {
      throw InputError({}, fmt::format("the point {} is listed twice", text_of(checked.point)), "list each once");
    }
    auto source = with_point(base_, checked.point);
    Scenario scenario = read_at(checked.point, source);
    checked.fingerprint = fingerprint(base_, source.files);
    for (auto& [path, bytes] : source.files) {
      if (base_.files.contains(path)) continue;
      checked.files.push_back(path);
      point_files_.try_emplace(path, std::move(bytes));
    }
    add_columns(scenario);
    require_few_cells(points.size() * seeds_.size(), paths_.size() + metrics_.size());
    for (const auto& [path, value] : checked.point)
      heedings.try_emplace(path, path).first->second.note(scenario.warnings);
    for (std::string& warning : scenario.warnings) {
      warning = without_set(warning, checked.point);
      if (warned.insert(warning).second) warnings_.push_back(warning);
    }
  }
  for (const auto& [path, heeding] : heedings) heeding.require({path});
  for (const auto& metric : expected_) add_once(metrics_, metric);  // Those of a topic's row are not yet there.
}

void Design::add_columns(const Scenario& scenario) {
  const auto add = [&](const std::string& name, MetricOwner owner) {
    for (const Metric& metric : metrics_of(owner)) add_once(metrics_, name + "." + std::string(metric.name));
  };
  for (const Pipeline& pipeline : scenario.pipelines) {
    add(pipeline.name, MetricOwner::pipeline);
    if (const auto more = added_metrics(pipeline)) add(pipeline.name, *more);
  }
  for (const Cluster& cluster : scenario.clusters) add(cluster.name, MetricOwner::cluster);
  for (const Expectation& expectation : scenario.expectations) add_once(expected_, expectation.metric);
}

ScenarioSource Design::source_of(std::size_t run) const {
  const Checked& checked = points_.at(run / seeds_.size());
  auto source = with_point(base_, checked.point);
  source.overrides.push_back(fmt::format("seed={}", seed_of(run)));
  for (const auto& path : checked.files) source.files[path] = point_files_.at(path);
  source.folder.reset();
  return source;
}

const std::string& Design::fingerprint_of(std::size_t run) const { return points_.at(run / seeds_.size()).fingerprint; }

std::string Design::fingerprint_at(const Point& point) const {
  auto source = with_point(base_, point);
  try {
    read_scenario(source);
  } catch (const InputError&) {
    return "";
  }
  return fingerprint(base_, source.files);
}

Point Design::in_order(Point point) const {
  std::ranges::sort(point, {}, [&](const Setting& setting) { return std::ranges::find(paths_, setting.path); });
  return point;
}

}  // namespace mirrorlab::sweep
