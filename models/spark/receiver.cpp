#include "models/spark/receiver.hpp"

#include <algorithm>
#include <utility>

#include "models/kafka/cluster.hpp"

namespace mirrorlab::spark {
namespace {

constexpr Duration saved_permits = 1s;  // Spark's limiter lets a pause of up to this long be made up at once.
constexpr Duration pacing_step = 10ms;

std::vector<int> lanes_of(const Context& context, int receiver) {
  std::vector<int> lanes;
  for (int lane = receiver; lane < std::ssize(context.lanes); lane += context.job.receivers) lanes.push_back(lane);
  return lanes;
}

std::vector<clients::Consumer::Assigned> assignment_of(const Context& context, const std::vector<int>& lanes) {
  std::vector<clients::Consumer::Assigned> assignment;
  for (const int index : lanes) {
    const Lane& lane = context.lanes[index];
    assignment.push_back({lane.partition->index, kafka::name_of(*lane.partition), lane.taken});
  }
  return assignment;
}

}  // namespace

Receiver::Receiver(Context& context, Executor& executor, int number, Count rate, OnBlock on_block)
    : context_(context),
      executor_(executor),
      number_(number),
      rate_(rate),
      on_block_(std::move(on_block)),
      random_(context.world.random.fork(context.spec.name + " receiver " + std::to_string(number))),
      lanes_(lanes_of(context, number)),
      consumer_(context.place(executor.host(), "receiver"), context.job.consumer, assignment_of(context, lanes_),
                [this] { read_timer_.set_now(); }),
      permitted_until_(context.now()),
      thread_(executor.host().cpu, [this] { on_worked(); }),
      read_timer_(executor.host().gate, [this] { read(); }),
      block_timer_(executor.host().gate, [this] { cut_block(); }),
      agenda_(executor.host().gate) {
  executor_.take_slot();
  if (lanes_.empty()) return;
  read_timer_.set_now();
  block_timer_.set_now();
}

Receiver::~Receiver() { executor_.free_slot(); }

void Receiver::read() {
  if (thread_.busy()) return;
  Duration cost{};
  if (polled_.empty()) {
    std::vector<kafka::Piece> fresh;
    consumer_.poll(fresh);
    if (fresh.empty()) return;
    polled_.assign(fresh.begin(), fresh.end());
    cost = context_.spec.costs.poll;
  }
  const Instant now = context_.now();
  if (rate_ > 0 && permitted_until_ > now) return read_timer_.set(permitted_until_);
  const auto rate = static_cast<double>(rate_);
  const Count allowed = rate_ > 0 ? std::max<Count>(1, static_cast<Count>(rate * to_seconds(pacing_step)))
                                  : context_.job.consumer.max_poll_records;
  Count records = 0;
  while (!polled_.empty() && records < allowed) {
    kafka::Piece& first = polled_.front();
    const kafka::Piece& piece = in_hand_.emplace_back(first.slice(0, std::min(first.count(), allowed - records)));
    records += piece.count();
    cost += context_.intake_cost(piece);
    if (piece.count() < first.count()) {
      first = first.after(piece.count());
    } else {
      polled_.pop_front();
    }
  }
  if (rate_ > 0)
    permitted_until_ =
        std::max(permitted_until_, now - saved_permits) + from_seconds(static_cast<double>(records) / rate);
  thread_.work(cost + times(context_.job.serializer(context_.config.kryo).each_way, records));
}

void Receiver::on_worked() {
  for (kafka::Piece& piece : std::exchange(in_hand_, {})) {
    piece.source = lanes_[piece.source];
    kafka::join_onto(open_block_[piece.source], piece);
    executor_.make_garbage(piece.count(), piece.records.payload());
  }
  read_timer_.set_now();
}

void Receiver::cut_block() {
  const Duration interval = context_.config.block_interval;
  block_timer_.set(Instant{(context_.now().time_since_epoch() / interval + 1) * interval});
  if (open_block_.empty()) return;
  Split split{.logged = context_.config.write_ahead_log, .receiver = number_};
  for (const auto& [lane, pieces] : std::exchange(open_block_, {})) {
    for (const kafka::Piece& piece : pieces) {
      split.pieces.push_back(piece);
      split.records += piece.count();
      split.payload += piece.records.payload();
    }
  }
  const Bytes size = grown(split.payload, context_.job.serializer(context_.config.kryo).growth);
  split.block = {context_.next_block++, size, {executor_.id().index}};
  const Instant written = split.logged ? executor_.host().disk.write(context_.now(), size) : context_.now();
  // Telling the driver takes a round trip, so a block that is cut at a batch's tick goes into the next batch.
  const Duration report = context_.world.network.route(executor_.host(), context_.driver).rtt();
  storing_.push_back(std::move(split));
  agenda_.at(written + report, [this] { store(); });
}

void Receiver::store() {
  Split split = std::move(storing_.front());
  storing_.pop_front();
  if (auto& block = split.block) {
    executor_.store(*block, BlockStore::received);
    // The log takes the place of the second copy.
    if (Executor* peer = split.logged ? nullptr : choose_peer()) {
      executor_.send(block->size, false, peer->host(), [] {});
      peer->store(*block, BlockStore::received);
      block->holders.push_back(peer->id().index);
    }
  }
  for (const kafka::Piece& piece : split.pieces) context_.lanes[piece.source].taken = piece.end();
  on_block_(std::move(split));
}

Executor* Receiver::choose_peer() {
  std::vector<Executor*> peers;
  for (const auto& executor : context_.executors) {
    if (executor && executor.get() != &executor_ && !executor->host().frozen()) peers.push_back(executor.get());
  }
  return peers.empty() ? nullptr : peers[random_.below(static_cast<int>(peers.size()))];
}

std::vector<kafka::Piece> Receiver::held() const {
  std::vector<kafka::Piece> pieces = in_hand_;
  pieces.insert(pieces.end(), polled_.begin(), polled_.end());
  pieces.insert(pieces.end(), consumer_.buffered().begin(), consumer_.buffered().end());
  for (kafka::Piece& piece : pieces) piece.source = lanes_[piece.source];
  for (const auto& [lane, open] : open_block_) pieces.insert(pieces.end(), open.begin(), open.end());
  for (const Split& split : storing_) pieces.insert(pieces.end(), split.pieces.begin(), split.pieces.end());
  return pieces;
}

Cause Receiver::holdup() const {
  if (executor_.collecting()) return Cause::memory;
  if (executor_.host().frozen()) return Cause::failure;
  if (thread_.busy()) return Cause::task_thread;
  if (!polled_.empty()) return Cause::rate_limit;
  const auto worst = std::ranges::max_element(lanes_, {}, [this](int lane) { return context_.lanes[lane].untaken(); });
  if (worst == lanes_.end()) return Cause::none;
  const int index = static_cast<int>(worst - lanes_.begin());
  const bool has_all = consumer_.next_fetch(index) >= context_.lanes[*worst].partition->committed;
  return has_all ? Cause::none : consumer_.holdup(index);
}

}  // namespace mirrorlab::spark
