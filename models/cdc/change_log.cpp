#include "models/cdc/change_log.hpp"

#include <algorithm>
#include <utility>

namespace mirrorlab::cdc {
namespace {

constexpr Count records_a_poll = 500;
// The log cannot join the runs of partitions that alternate, so it would grow for as long as nobody reads.
constexpr std::size_t most_unfolded_runs = 65'536;

}  // namespace

class ChangeLog::Reader final : public pipeline::Reader {
 public:
  Reader(ChangeLog& changes, sim::Gate& gate, sim::Callback on_records)
      : changes_(changes), next_(changes.bookmark()), wake_(gate, std::move(on_records)) {}
  ~Reader() override { changes_.waiting_reader_ = nullptr; }

  void poll(std::vector<kafka::Piece>& pieces) override {
    const Offset end = std::min(changes_.end(), next_ + records_a_poll);
    pieces = changes_.read(std::exchange(next_, end), end);
    if (pieces.empty()) changes_.waiting_reader_ = &wake_;
  }
  void read_end_offsets(std::function<void(std::vector<core::Position>)> on_read) override {
    on_read({{0, changes_.end()}});
  }
  [[nodiscard]] Count unread() const override { return changes_.end() - next_; }
  void for_each_unread(const pipeline::VisitPiece& visit) const override { changes_.for_each(next_, visit); }
  [[nodiscard]] Bytes footprint() const override { return 0; }
  [[nodiscard]] Cause holdup() const override { return Cause::none; }

 private:
  ChangeLog& changes_;
  Offset next_;
  sim::Timer wake_;
};

ChangeLog::ChangeLog() : config_{.segment_bytes = INT64_MAX, .segment_age = forever}, log_(config_) {}

void ChangeLog::append(const kafka::Records& records, Instant now) {
  const bool folds = folded_.count() > 0 || log_.runs() >= most_unfolded_runs;
  folds ? folded_.append(records) : add_to_log(records, now);
  if (waiting_reader_ != nullptr) std::exchange(waiting_reader_, nullptr)->set_now();
}

void ChangeLog::add_to_log(const kafka::Records& records, Instant now) {
  log_.append({.records = records, .first_appended = now, .last_appended = now});
  if (log_.wants_coarsening()) log_.coarsen(now, log_.end(), log_.end());
}

std::vector<kafka::Piece> ChangeLog::read(Offset from, Offset to) {
  while (log_.end() < to) folded_.take_round([this](const auto& records) { add_to_log(records, records.last_stamp); });
  return log_.pieces(from, to);
}

void ChangeLog::for_each(Offset from, const pipeline::VisitPiece& visit) const {
  std::ranges::for_each(log_.pieces(from, log_.end()), visit);
  Offset next = log_.end();
  folded_.for_each([&](const kafka::Records& records) {
    visit({records, 0, next});
    next += records.count();
  });
}

std::unique_ptr<pipeline::Reader> ChangeLog::open(sim::Gate& gate, sim::Callback on_records) {
  return std::make_unique<Reader>(*this, gate, std::move(on_records));
}

}  // namespace mirrorlab::cdc
