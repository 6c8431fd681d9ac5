#include "models/kafka/fetcher.hpp"

#include <algorithm>

#include "base/prefetch.hpp"
#include "models/kafka/broker.hpp"
#include "models/kafka/cluster.hpp"
#include "models/kafka/replica.hpp"

namespace mirrorlab::kafka {

Fetcher::Fetcher(Broker& broker, int leader, Duration first_wait)
    : broker_(broker),
      leader_(leader),
      next_wait_(first_wait),
      thread_(broker.host().cpu, [this] { go_on(); }),
      timer_(broker.host().gate, [this] {
        if (!thread_.busy()) go_on();
      }) {}

Fetcher::Followed& Fetcher::entry(int partition) {
  const auto found = std::ranges::lower_bound(followed_, partition, {}, &Followed::partition);
  return found != followed_.end() && found->partition == partition ? *found : *followed_.insert(found, {partition});
}

void Fetcher::list(Followed& followed) {
  if (!std::exchange(followed.to_list, true)) to_list_.push_back(followed.partition);
}

void Fetcher::add(Replica& replica) {
  Followed& followed = entry(replica.partition().index);
  followed.replica = &replica;
  followed.resumes = {};
  followed.has_backed_off = false;
  list(followed);
  if (step_ == Step::resting) wake();
}

void Fetcher::remove(Replica& replica) {
  Followed& followed = entry(replica.partition().index);
  followed.replica = nullptr;
  if (!std::exchange(followed.in_session, false)) return;
  --in_session_;
  to_forget_.push_back(followed.partition);
}

void Fetcher::go_on() {
  if (broker_.replication_stalled()) return;
  if (step_ == Step::resting) return fetch();
  if (step_ == Step::appending) {
    step_ = Step::writing;
    deadline_ = broker_.write(std::get<FetchResponse>(response_in(*response_)).size);
  }
  if (broker_.now() < deadline_) return timer_.set(deadline_);
  if (step_ != Step::writing) return on_closed();  // The leader took too long.
  const auto& parts = std::get<FetchResponse>(response_in(*response_)).parts;
  for (const auto& part : parts) {
    prefetch(part);
    broker_.replica_of(part.partition)->prefetch_position();
    if (part.log) prefetch(*part.log);
  }
  for (const auto& part : parts) take(part);
  response_.reset();
  fetch();
}

void Fetcher::fetch() {
  const auto& config = broker_.config();
  step_ = Step::resting;
  Instant next = in_session_ > 0 ? broker_.now() : never;
  for (auto listed = to_list_.begin(); listed != to_list_.end() && next > broker_.now(); ++listed) {
    if (const Followed& followed = entry(*listed); followed.replica != nullptr) next = std::min(next, followed.resumes);
  }
  if (next > broker_.now()) return timer_.set(next);

  if (!socket_.is_open()) {
    step_ = Step::connecting;
    socket_ = sim::connect(broker_.cluster().world().network, broker_.host(), broker_.fetcher_windows(),
                           broker_.cluster().broker(leader_).address(), *this);
    deadline_ = broker_.now() + config.replica_socket_timeout;
    return timer_.set(deadline_);
  }

  const Duration wait = std::exchange(next_wait_, config.replica_fetch_wait_max);
  FetchRequest request{.follower = broker_.index(),
                       .max_wait = std::max<Duration>(wait, 1ms),
                       .min_bytes = std::max<Bytes>(config.replica_fetch_min_bytes, 1),
                       .max_bytes = config.replica_fetch_response_max_bytes,
                       .partition_max_bytes = config.replica_fetch_max_bytes,
                       .forgotten = std::exchange(to_forget_, {})};
  request.parts.reserve(to_list_.size());
  std::erase_if(to_list_, [&](int partition) {
    Followed& followed = entry(partition);
    if (followed.replica != nullptr && followed.resumes > broker_.now()) return false;
    followed.to_list = false;
    if (followed.replica == nullptr) return true;
    if (!std::exchange(followed.in_session, true)) ++in_session_;
    const Replica& replica = *followed.replica;
    request.parts.push_back(
        {partition, replica.end(), replica.state().leadership.epoch, replica.log().epoch_before(replica.end())});
    return true;
  });
  send(socket_, Request(std::move(request)));
  step_ = Step::fetching;
  deadline_ = broker_.now() + config.request_timeout;
  timer_.set_by(deadline_);
}

void Fetcher::on_connected() {
  step_ = Step::resting;
  go_on();
}

void Fetcher::on_message(std::unique_ptr<sim::Message> message) {
  response_ = std::move(message);
  step_ = Step::appending;
  thread_.work(broker_.cost_of_request(std::get<FetchResponse>(response_in(*response_)).size));
}

void Fetcher::take(const FetchResponse::Part& part) {
  Followed& followed = entry(part.partition);
  if (!followed.in_session) return;  // Leadership changed while the fetch was out.
  Replica& replica = *followed.replica;
  if (part.log) {
    replica.copy(part);
    followed.has_backed_off = false;
    if (part.end != part.from) list(followed);
    return;
  }
  if (part.diverged) {
    replica.truncate(*part.diverged);
    // From 4.0 a partition keeps its delay until a fetch succeeds, and a truncation starts that delay again.
    if (!followed.has_backed_off || broker_.config().version < Version{4, 0}) return list(followed);
  }
  followed.in_session = false;
  --in_session_;
  // A follower with a stale epoch waits for the controller's news instead of trying again.
  if (part.error != Error::fenced_leader_epoch) back_off(followed);
}

void Fetcher::back_off(Followed& followed) {
  followed.resumes = broker_.now() + std::max<Duration>(broker_.config().replica_fetch_backoff, 1ms);
  followed.has_backed_off = true;
  list(followed);
}

void Fetcher::on_closed() {
  socket_.close();
  thread_.cancel();
  to_forget_.clear();
  in_session_ = 0;
  for (Followed& followed : followed_) {
    followed.in_session = false;
    if (followed.replica != nullptr) back_off(followed);
  }
  fetch();
}

}  // namespace mirrorlab::kafka
