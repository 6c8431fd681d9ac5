#include "models/spark/feed.hpp"

#include "models/kafka/cluster.hpp"

namespace mirrorlab::spark {
namespace {

// Spark overrides auto.offset.reset on executors, since a task must read its range or fail.
settings::ConsumerConfig never_resetting(settings::ConsumerConfig config) {
  config.offset_reset = settings::OffsetReset::none;
  return config;
}

}  // namespace

Feed::Feed(Context& context, sim::Host& host, int lane, Offset from)
    : lane_(lane),
      next_(from),
      config_(never_resetting(context.job.consumer)),
      consumer_(context.place(host, "consumer"), config_,
                {{context.lanes[lane].partition->index, kafka::name_of(*context.lanes[lane].partition), from}},
                [this] { wake(); }) {
  consumer_.on_no_offset([this] {
    out_of_range_ = true;
    wake();
  });
}

void Feed::wake() {
  if (listener_) listener_();
}

std::vector<kafka::Piece> Feed::held() const {
  std::vector<kafka::Piece> pieces(polled_.begin(), polled_.end());
  pieces.insert(pieces.end(), consumer_.buffered().begin(), consumer_.buffered().end());
  for (kafka::Piece& piece : pieces) piece.source = lane_;
  return pieces;
}

void Feed::take(Offset until, std::vector<kafka::Piece>& pieces) {
  if (polled_.empty()) {
    std::vector<kafka::Piece> fresh;
    consumer_.poll(fresh);
    polled_.assign(fresh.begin(), fresh.end());
  }
  while (!polled_.empty() && next_ < until) {
    kafka::Piece& first = polled_.front();
    const Count count = std::min(first.count(), until - next_);
    pieces.push_back(first.slice(0, count));
    pieces.back().source = lane_;
    next_ += count;
    if (count < first.count()) {
      first = first.after(count);
    } else {
      polled_.pop_front();
    }
  }
}

}  // namespace mirrorlab::spark
