#include "models/kafka/broker.hpp"

#include <algorithm>
#include <list>
#include <map>

#include "base/java_hash.hpp"
#include "experiment/scenario.hpp"
#include "models/kafka/cluster.hpp"
#include "models/kafka/fetcher.hpp"
#include "models/kafka/session.hpp"

namespace mirrorlab::kafka {
namespace {

constexpr double start_before_registering = 2.0 / 3;

Duration registration_backoff(const settings::BrokerConfig& config, int failures) {
  if (config.zookeeper) return 200ms;
  if (config.version >= Version{4, 1}) return std::max<Duration>(config.heartbeat_interval, 1ms);
  const Duration most = config.version >= Version{4, 0} ? config.session_timeout / 2 : config.session_timeout;
  return std::max<Duration>(100ms, std::min<Duration>(most, 100ms * (1 << std::min(failures, 20))));
}

int fetcher_number(const Partition& partition, int fetchers) {
  const auto hash = static_cast<std::int32_t>(31 * java_hash(partition.topic->name) + partition.number);
  return hash == INT32_MIN ? 0 : std::abs(hash) % fetchers;
}

}  // namespace

struct Broker::Process {
  explicit Process(sim::Host& host) : agenda(host.gate) {}

  void repeat(Duration first, Duration period, const sim::Callback& chore) {
    agenda.after(first, [this, period, chore] {
      repeat(period, period, chore);
      chore();
    });
  }

  sim::Agenda agenda;
  std::list<Session> sessions;
  std::map<std::pair<int, int>, Fetcher> fetchers;  // By leader and number.
  Instant hears_at;
  Instant changes_roles_until;
  bool shutting_down = false;
};

Broker::Broker(Cluster& cluster, int index)
    : cluster_(cluster),
      config_(cluster.spec().config),
      index_(index),
      host_(cluster.world().add_host(cluster.spec().site, cluster.spec().host)),
      random_(cluster.random().fork(std::to_string(index))),
      address_{&host_, models::socket_windows(cluster.spec().host, config_.send_buffer, config_.receive_buffer)},
      start_timer_(host_.gate, [this] { try_to_start(); }) {}

Broker::~Broker() = default;

std::string Broker::name() const { return cluster_.spec().name + "/" + std::to_string(index_ + 1); }

sim::Windows Broker::fetcher_windows() const {
  return models::socket_windows(cluster_.spec().host, std::nullopt, config_.replica_receive_buffer);
}

Replica& Broker::add_replica(Partition& partition, int place) {
  return replicas_.emplace_back(*this, partition, place);
}

void Broker::boot() {
  by_partition_.resize(cluster_.partitions().size());
  for (Replica& replica : replicas_) by_partition_[replica.partition().index] = &replica;
  start();
}

void Broker::launch() {
  registered_ = false;
  failed_registrations_ = 0;
  const Duration whole = cluster_.spec().costs.broker_start;
  loaded_at_ = now() + whole;
  start_timer_.set_after(scaled(whole, start_before_registering));
}

void Broker::try_to_start() {
  if (process_ || kept_down_ > 0) return;
  if (host_.isolation.active() || !(registered_ || cluster_.controller().register_broker(index_, stopped_cleanly_))) {
    const Duration wait = registration_backoff(config_, failed_registrations_++);
    // From 3.5 it reads the metadata and loads its logs while it waits.
    if (config_.zookeeper || config_.version < Version{3, 5}) loaded_at_ += wait;
    return start_timer_.set_after(wait);
  }
  registered_ = true;
  if (now() < loaded_at_) return start_timer_.set(loaded_at_);
  start();
  cluster_.controller().heartbeat(index_);
}

void Broker::start() {
  process_ = std::make_unique<Process>(host_);
  address_.accept = [this](sim::Socket socket) { process_->sessions.emplace_back(*this, std::move(socket)); };
  metadata_ = cluster_.current_metadata();
  decisions_known_ = cluster_.controller().decisions().size();
  for (Replica& replica : replicas_) assume(replica, replica.partition().state);

  // The cluster is older than the run, so each chore is somewhere in its period.
  const auto repeat = [this](Duration period, const sim::Callback& chore) {
    period = std::max<Duration>(period, 1ms);
    process_->repeat(random_.between(Duration{}, period), period, chore);
  };
  const auto for_replicas = [this](void (Replica::*chore)()) {
    return [this, chore] { std::ranges::for_each(replicas_, chore); };
  };
  repeat(config_.heartbeat_interval, [this] { heartbeat(); });
  repeat(config_.replica_lag_time_max / 2, for_replicas(&Replica::shrink_isr));
  repeat(config_.high_watermark_checkpoint_interval, for_replicas(&Replica::checkpoint));
  repeat(config_.retention_check_interval, for_replicas(&Replica::apply_retention));
  repeat(1s, [this] {
    process_->sessions.remove_if(
        [this](const Session& session) { return session.idle_for(config_.connections_max_idle); });
  });
}

void Broker::heartbeat() {
  if (host_.isolation.active()) return;
  cluster_.controller().heartbeat(index_);
  if (decisions_known_ < cluster_.controller().decisions().size()) hear_of_decisions(false);
}

void Broker::crash() {
  ++kept_down_;
  if (process_) exit(false);
}

void Broker::shut_down() {
  ++kept_down_;
  if (!process_ || std::exchange(process_->shutting_down, true)) return;
  process_->agenda.after({}, [this] {
    if (host_.isolation.active()) return exit(true);
    if (!config_.controlled_shutdown) {
      if (config_.zookeeper) cluster_.controller().close_session(index_);
      return exit(true);
    }
    // A leader may go once the others have confirmed, with their heartbeats, that they know.
    const auto leads = [this](const Replica& replica) { return replica.partition().state.leadership.leader == index_; };
    Duration stays = 4 * cluster_.spec().costs.metadata_delay;
    if (!config_.zookeeper && (std::ranges::any_of(replicas_, leads) || config_.heartbeat_interval < stays))
      stays = config_.heartbeat_interval;
    cluster_.controller().begin_shutdown(index_);
    process_->agenda.after(stays, [this] {
      cluster_.controller().end_shutdown(index_);
      exit(true);
    });
  });
}

void Broker::exit(bool cleanly) {
  stopped_cleanly_ = cleanly;
  address_.accept = nullptr;
  process_.reset();
  produce_leftovers_ = fetch_leftovers_ = {};
  for (Replica& replica : replicas_) {
    if (cleanly) replica.checkpoint();
    replica.forget();
  }
  launch();
}

void Broker::restart() {
  --kept_down_;
  launch();
}

void Broker::stall_replication(bool stalled) {
  stalls_ += stalled ? 1 : -1;
  if (!process_) return;
  for (auto& [key, fetcher] : process_->fetchers) fetcher.wake();
}

void Broker::hear_of_decisions(bool at_once) {
  if (!process_) return;
  const Duration usual = cluster_.spec().costs.metadata_delay;
  process_->hears_at =
      at_once ? now() : std::max(process_->hears_at, now() + random_.between(usual / 2, usual * 3 / 2));
  process_->agenda.at(process_->hears_at, [this, at_once, up_to = cluster_.controller().decisions().size()] {
    if (!host_.isolation.active() && up_to > decisions_known_) change_roles(learn_decisions(up_to), at_once);
  });
}

Broker::States Broker::learn_decisions(std::size_t up_to) {
  std::shared_ptr<Metadata> changed;
  const auto edit = [&]() -> Metadata& {
    return *(changed ? changed : changed = std::make_shared<Metadata>(*metadata_));
  };
  States latest;
  for (; decisions_known_ < up_to; ++decisions_known_) {
    const Decision& decision = cluster_.controller().decisions()[decisions_known_];
    if (decision.broker != no_broker) {
      edit().live[decision.broker] = decision.live;
      if (decision.live) continue;
      for (Replica& replica : replicas_) replica.forget_follower(decision.broker);
      continue;
    }
    if (metadata_->partitions[decision.partition].epoch != decision.state.leadership.epoch) {
      edit().partitions[decision.partition] = decision.state.leadership;
    }
    if (replica_of(decision.partition) != nullptr) latest[decision.partition] = decision.state;
  }
  if (changed) metadata_ = std::move(changed);
  return latest;
}

Duty Broker::duty_for(const Replica& replica, const PartitionState& state) const {
  if (state.leadership.leader != index_) return Duty::follow;
  return state.leadership.epoch != replica.state().leadership.epoch ? Duty::take_over : Duty::keep_leading;
}

// In Kafka's order: stop fetching all that it is to lead, change each partition's role in turn, and only then fetch
// from new leaders. So a broker with fewer partitions to lead is ahead of one with more, and an old leader takes writes
// that the new one never gets.
void Broker::change_roles(const States& states, bool at_once) {
  std::vector<RoleChange> changes;
  bool leaders_move = false;
  for (const auto& [partition, state] : states) {
    Replica& replica = *replica_of(partition);
    leaders_move = leaders_move || state.leadership.epoch != replica.state().leadership.epoch;
    changes.push_back({partition, duty_for(replica, state)});
    if (changes.back().duty == Duty::take_over) stop_fetching(replica);
  }
  schedule(changes, leaders_move && !at_once ? cluster_.spec().costs.takeover : Duration{}, random_);

  Instant& when = process_->changes_roles_until = std::max(process_->changes_roles_until, now());
  const auto plan = [&](int partition, bool only_resigns) {
    const auto apply = [this, &replica = *replica_of(partition), state = states.at(partition), only_resigns] {
      if (state.version < replica.state().version) return;
      only_resigns ? replica.resign() : assume(replica, state);
    };
    at_once ? apply() : process_->agenda.at(when, apply);
  };
  // A request that comes during a partition's turn waits for its lock, so it finds the new role.
  for (const RoleChange& change : changes) {
    if (change.as_leader() || replica_of(change.partition)->leads()) plan(change.partition, !change.as_leader());
    when += change.takes;
  }
  for (const RoleChange& change : changes) {
    if (!change.as_leader()) plan(change.partition, false);
  }
}

Fetcher* Broker::fetcher_of(const Replica& replica) {
  const int leader = replica.state().leadership.leader;
  if (leader == no_broker || leader == index_) return nullptr;
  const std::pair key{leader, fetcher_number(replica.partition(), config_.replica_fetchers)};
  if (const auto found = process_->fetchers.find(key); found != process_->fetchers.end()) return &found->second;
  // The cluster is older than the run, so an idle follower begins somewhere in its wait.
  const Duration wait = config_.replica_fetch_wait_max;
  const Duration first_wait = now() == Instant{} ? random_.between(Duration{}, wait) : wait;
  return &process_->fetchers.try_emplace(key, *this, leader, first_wait).first->second;
}

void Broker::stop_fetching(Replica& replica) {
  if (Fetcher* fetcher = fetcher_of(replica)) fetcher->remove(replica);
}

void Broker::assume(Replica& replica, const PartitionState& state) {
  const bool new_epoch = state.leadership.epoch != replica.state().leadership.epoch;
  // In a controlled shutdown it stops as soon as it knows that it has left the ISR, which the leader may not know yet.
  const bool retires = process_->shutting_down && !holds(state.in_sync, replica.partition().place_of(index_)) &&
                       (config_.zookeeper || config_.version >= Version{3, 3});
  if (new_epoch || retires) stop_fetching(replica);
  replica.learn(state);
  if (!new_epoch || retires) return;
  if (Fetcher* fetcher = fetcher_of(replica)) fetcher->add(replica);
}

Leadership Broker::hint(int partition) const {
  const Leadership known = metadata_->partitions[partition];
  const bool can_tell = config_.version >= Version{3, 7} && cluster_.partitions()[partition].handovers == 0;
  return can_tell && known.leader != no_broker ? known : Leadership{};
}

Cause Broker::holdup() const {
  if (!responsive() || replication_stalled()) return Cause::failure;
  if (host_.disk.saturated(now())) return Cause::disk;
  if (host_.in.meter.saturated(now()) || host_.out.meter.saturated(now())) return Cause::nic;
  return host_.cpu.oversubscribed() ? Cause::cpu : Cause::none;
}

Duration Broker::cost_of_request(Bytes size) const {
  const Costs& costs = cluster_.spec().costs;
  return costs.broker_request + cost_of_bytes(costs.broker_megabyte, size);
}

Instant Broker::write(Bytes size) {
  bytes_written_ += size;
  return size > 0 ? host_.disk.write(now(), size) : now();
}

// The page cache holds the latest writes, so each log has a part of it in proportion to its traffic.
bool Broker::has_cached(const Replica& replica, Offset offset) const {
  const Bytes memory = cluster_.spec().host.memory;
  if (bytes_written_ <= memory) return true;
  const Bytes behind = replica.log().bytes_between(offset, replica.end());
  return ratio(behind, replica.log().bytes_written()) <= ratio(memory, bytes_written_);
}

// A purge interval bounds memory, and never delays an answer. The sizes are assumed.
void Broker::count_wait(Leftovers& leftovers, Count purge_interval, Count partitions) {
  if (leftovers.operations++ >= purge_interval) leftovers = {1, 0};
  leftovers.memory += 256 + 128 * partitions;
  Bytes& peak = cluster_.stats().purgatory_memory_peak;
  peak = std::max(peak, produce_leftovers_.memory + fetch_leftovers_.memory);
}

void Broker::drop(const Session& session) {
  process_->sessions.remove_if([&](const Session& other) { return &other == &session; });
}

}  // namespace mirrorlab::kafka
