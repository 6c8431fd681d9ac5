#include "testbed/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace mirrorlab::sweep {
namespace {

constexpr const char* start_afresh = "name another file, or delete this one to start afresh";

void require_same_paths(const Rows& stored, const Design& design, const std::string& file) {
  if (std::ranges::is_permutation(stored.paths, design.paths())) return;
  const auto listed = [](const auto& paths) { return paths.empty() ? "nothing" : join(paths, ", "); };
  throw InputError({file, 1},
                   fmt::format("the sweep in this file varies {}, and this one varies {}", listed(stored.paths),
                               listed(design.paths())),
                   start_afresh);
}

void require_same_scenario(const Row& row, const std::string& expected, const Design& design, const std::string& file) {
  if (row.fingerprint == expected) return;
  const auto theirs = split(row.fingerprint, '/');
  const auto ours = split(design.fingerprint_of(0), '/');
  std::string cause = "this row is of another scenario: its text, a setting or a file that it names has changed";
  if (theirs.size() != ours.size() || theirs[0] != ours[0]) {
    cause = fmt::format("this row is not in version {} of the format, the one that this release reads", format_version);
  } else if (theirs[1] != ours[1]) {
    cause =
        fmt::format("this row is from Mirrorlab {:.20}, whose results may differ from those of {}", theirs[1], ours[1]);
  }
  throw InputError({file, row.line}, cause, start_afresh);
}

// An empty cell would say that the thing did not occur.
void require_every_metric(const Rows& stored, const Design& design, const std::string& file) {
  for (const auto& name : design.metrics()) {
    if (std::ranges::find(stored.metrics, name) != stored.metrics.end()) continue;
    throw InputError({file, 1}, fmt::format("the rows of this file lack the column {}", name), start_afresh);
  }
}

// Where each of the stored metrics stands in `table`, which gains those that it lacks.
std::vector<std::size_t> places_of(const std::vector<std::string>& stored, Rows& table) {
  std::vector<std::size_t> places;
  for (const auto& name : stored) {
    places.push_back(std::ranges::find(table.metrics, name) - table.metrics.begin());
    if (places.back() == table.metrics.size()) table.metrics.push_back(name);
  }
  return places;
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return std::string(trim(text));
}

}  // namespace

Sweep::Sweep(Design design, const std::optional<std::string>& out, const Pulse& pulse)
    : design_(std::move(design)), table_{design_.paths(), design_.metrics(), std::vector<Row>(design_.runs())} {
  if (!out) return;
  file_ = std::make_unique<File>(*out);
  Rows stored = read_csv(file_->contents(), *out);
  if (!stored.rows.empty()) take_up(std::move(stored), pulse);
  rewrite();
}

void Sweep::take_up(Rows stored, const Pulse& pulse) {
  const auto& file = file_->path();
  require_same_paths(stored, design_, file);
  const auto places = places_of(stored.metrics, table_);
  std::map<std::pair<Point, std::uint64_t>, std::size_t> runs;
  std::map<Point, std::string> fingerprints;
  for (std::size_t run = 0; run < design_.runs(); ++run) {
    runs.emplace(std::pair(design_.point_of(run), design_.seed_of(run)), run);
    fingerprints.emplace(design_.point_of(run), design_.fingerprint_of(run));
  }

  for (Row& row : stored.rows) {
    if (pulse) pulse();
    row.point = design_.in_order(std::move(row.point));
    if (!fingerprints.contains(row.point)) fingerprints[row.point] = design_.fingerprint_at(row.point);
    require_same_scenario(row, fingerprints[row.point], design_, file);
    std::vector<Value> metrics(table_.metrics.size());
    for (std::size_t index = 0; index < places.size(); ++index) metrics[places[index]] = std::move(row.metrics[index]);
    row.metrics = std::move(metrics);

    const auto asked = runs.find({row.point, row.seed});
    if (asked == runs.end()) {
      others_.push_back(std::move(row));
    } else if (row.error.empty()) {  // A crash or a timeout may not recur.
      table_.rows[asked->second] = std::move(row);
    }
  }
  require_every_metric(stored, design_, file);
  resumed_ = done_ = design_.runs() - pending().size();
}

std::vector<std::size_t> Sweep::pending() const {
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < table_.rows.size(); ++run) {
    if (table_.rows[run].fingerprint.empty()) runs.push_back(run);
  }
  return runs;
}

void Sweep::record(std::size_t run, const Outcome& outcome) {
  ensure(table_.rows.at(run).fingerprint.empty(), "a run is recorded once");
  Row row{.point = design_.point_of(run),
          .seed = design_.seed_of(run),
          .passed = outcome.passed,
          .error = on_one_line(outcome.error),
          .fingerprint = design_.fingerprint_of(run)};
  for (const auto& name : table_.metrics) {
    const Value* value = find_field(outcome.metrics, name);
    row.metrics.push_back(value != nullptr ? *value : Value());
  }
  if (file_) file_->append(csv_line(table_, row));
  table_.rows[run] = std::move(row);
  ++done_;
}

void Sweep::finish() {
  ensure(done_ == design_.runs(), "a sweep is finished once every run has its row");
  if (file_) rewrite();
  close();
}

void Sweep::rewrite() {
  std::string text = csv_header(table_);
  for (const auto* rows : {&table_.rows, &others_}) {
    for (const Row& row : *rows) text += row.fingerprint.empty() ? "" : csv_line(table_, row);
  }
  file_->replace(text);
}

}  // namespace mirrorlab::sweep
