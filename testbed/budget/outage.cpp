#include "testbed/budget/outage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/random.hpp"
#include "base/text.hpp"
#include "testbed/budget/spelling.hpp"

namespace mirrorlab::budget {
namespace {

constexpr Duration settling_time = 3s;
constexpr Duration longest_hitch = 1s;
constexpr Duration coarsest_tick = 200ms;
constexpr Duration longest_recovery = 10min;

double rate_at(const Load& load, Instant time) {
  double rate = 0;
  for (const auto& step : load.steps) rate = step.at <= time ? step.records_per_second : rate;
  return rate;
}

double total_rate_at(const Scenario& scenario, Instant time) {
  double rate = 0;
  for (const auto& load : scenario.loads) rate += rate_at(load, time);
  return rate;
}

Instant busiest_moment(const Scenario& scenario) {
  Instant busiest;
  for (const auto& load : scenario.loads) {
    for (const auto& step : load.steps) {
      if (step.at == Instant{} || step.at >= Instant{scenario.duration}) continue;
      if (total_rate_at(scenario, step.at) > total_rate_at(scenario, busiest)) busiest = step.at;
    }
  }
  return busiest;
}

// The replicas, leader first, of the partition that takes most of the load that the pipeline carries.
const std::vector<int>& victim_of(const Subject& subject) {
  const auto* mirror = subject.mirror();
  const Instant moment = busiest_moment(subject.scenario);
  std::map<int, int> targets;  // By the topic that loads name.
  for (const int topic : subject.target_topics()) {
    if (mirror == nullptr) targets[topic] = topic;
  }
  for (const auto& route : mirror != nullptr ? mirror->routes : std::vector<TopicRoute>{}) {
    targets[route.source] = route.target;
  }
  std::map<std::pair<int, int>, double> rates{{{subject.target_topics().front(), 0}, 0}};
  for (const auto& load : subject.scenario.loads) {
    if (mirror != nullptr ? load.cluster != mirror->from : load.pipeline != subject.index) continue;
    for (const auto& [topic, partition, share] : load.shares) {
      if (targets.contains(topic)) rates[{targets[topic], partition}] += share * rate_at(load, moment);
    }
  }
  const auto busiest = std::ranges::max_element(rates, {}, [](const auto& entry) { return entry.second; })->first;
  return subject.target().topics[busiest.first].assignment[busiest.second];
}

// A long trial is much quicker with a coarse tick. One tick stays a tenth of what the search resolves, and its records
// stay a small part of the producer's buffer.
Duration tick_for(const Subject& subject, Duration length) {
  const auto& scenario = subject.scenario;
  const auto& producer = subject.producer();
  const Instant moment = busiest_moment(scenario);
  double buffers_a_second = 0;
  for (const auto& load : scenario.loads) {
    const Count room = std::min(producer.buffer_records, producer.buffer_memory / load.record_size);
    buffers_a_second += rate_at(load, moment) / static_cast<double>(std::max<Count>(room, 1));
  }
  const Duration coarsest = std::min({length / 2000, coarsest_tick, from_seconds(0.01 / buffers_a_second)});
  return std::max(scenario.tick, coarsest);
}

// Writes one trial as overrides of the subject's scenario.
class Script {
 public:
  explicit Script(const Subject& subject)
      : subject_(subject), target_(subject.target()), victim_(victim_of(subject)), source_(subject.source) {
    Duration slowest{};
    for (const auto& link : subject.scenario.links) slowest = std::max(slowest, link.rtt);
    const Instant busiest = busiest_moment(subject.scenario);
    begins_ = std::max(busiest.time_since_epoch() + settling_time + 20 * slowest, subject.scenario.warmup);
  }

  void strike(const Take& take, Duration length) {
    set(fmt::format("seed={}", take.seed));
    begins_ += Random(take.seed, "onset").between(Duration{}, 1s) / 1us * 1us;
    length_ = length;
    heartbeat_ = std::clamp<Duration>(length / 400, 5ms, 500ms);
    const Duration tick = tick_for(subject_, length);
    set("tick=" + yaml_time(tick));
    // Time enough for two requests to leave, however the records trickle in.
    const double rate = std::max(total_rate_at(subject_.scenario, Instant{begins_}), 1.0);
    hitch_ = std::min(2 * (std::max(from_seconds(1 / rate), tick) + subject_.producer().linger), longest_hitch);
    switch (take.outage) {
      case Outage::leader_change: fault("leader_change", target_.name, begins_, length_, "propagation"); break;
      case Outage::broker_crash: kill_leader(take); break;
      case Outage::broker_freeze: silence_leader(take.ending); break;
      case Outage::under_min_isr: stop_follower(); break;
      case Outage::link_cut: cut_link(); break;
    }
    if (take.onset == Onset::unconfirmed && !has_lone_replicas_) hold_followers(take.outage);
  }

  Staging finish(Duration tail) {
    set("duration=" + yaml_time(begins_ + length_ + tail));
    set("drain=" + yaml_time(longest_recovery));
    set("faults={" + join(faults_, ", ") + "}");
    // Another pipeline's failure must not end the trial.
    set(fmt::format("stop_on_failure={}", subject_.scenario.pipelines.size() == 1));
    set(subject_.path_of("restart_after=never"));
    // An outage's length is all of the time for which the broker is away.
    set(path_to(target_.name, "costs.broker_start=0s"));
    // A record that is skipped is given up on, just as one that ends the task.
    if (subject_.mirror() != nullptr) set(subject_.path_of("connector.errors.tolerance=none"));
    return {std::move(source_), begins_};
  }

 private:
  void set(std::string setting) { source_.overrides.push_back(std::move(setting)); }
  void configure(std::string_view key, std::string_view value) {
    set(path_to(target_.name, fmt::format("config.{}={}", key, value)));
  }
  [[nodiscard]] std::string broker(int index) const { return fmt::format("{}/{}", target_.name, index + 1); }

  void fault(std::string_view kind, const std::string& where, Duration at, std::optional<Duration> lasts,
             std::string_view key = "for") {
    faults_.push_back(fmt::format("budget-outage-{}: {{kind: {}, where: {}, at: {}{}}}", faults_.size(), kind,
                                  yaml_text(where), yaml_time(at),
                                  lasts ? fmt::format(", {}: {}", key, yaml_time(*lasts)) : ""));
  }

  // Only KRaft before 4.0 fences a broker on time; the others would blur the outage's length by an eighth or a third.
  // Clients see no difference, as long as the brokers stay on the same side of 3.7, which brought leader hints.
  void fence_after(Duration silence) {
    set(path_to(target_.name, target_.config.version < Version{3, 7} ? "kafka=3.6" : "kafka=3.9"));
    configure("process.roles", "broker");
    configure("broker.heartbeat.interval.ms", std::to_string(heartbeat_ / 1ms));
    configure("broker.session.timeout.ms", std::to_string((silence + heartbeat_) / 1ms + 1));
  }

  // Declares the target's topics anew, each partition with at most so many replicas, all of which must be in sync.
  void declare_topics(std::size_t most_replicas) {
    std::vector<std::string> topics;
    for (const auto& topic : target_.topics) {
      if (topic.internal) continue;
      const auto replicas = std::min(topic.assignment.front().size(), most_replicas);
      std::vector<std::string> partitions;
      for (const auto& holders : topic.assignment) {
        std::vector<std::string> ids;
        for (std::size_t place = 0; place < replicas; ++place) ids.push_back(std::to_string(holders[place] + 1));
        partitions.push_back("[" + join(ids, ", ") + "]");
      }
      topics.push_back(
          fmt::format("{}: {{assignment: [{}], config: {{min.insync.replicas: {}, max.message.bytes: {}}}}}",
                      yaml_text(topic.name), join(partitions, ", "), replicas, topic.config.max_message_bytes));
    }
    set(path_to(target_.name, "topics={" + join(topics, ", ") + "}"));
    has_lone_replicas_ = most_replicas == 1;
  }

  void kill_leader(const Take& take) {
    const auto leader = broker(victim_.front());
    const Duration held = take.onset == Onset::unread ? hitch_ : Duration{};
    if (held > Duration{}) fault("broker_freeze", leader, begins_ - held, held);
    if (take.ending == Ending::replaced) {
      fence_after(held + length_);
      // The outage ends when the new leader serves, so it is not to go on in that leader's takeover.
      set(path_to(target_.name, "costs.metadata_delay=0s"));
      set(path_to(target_.name, "costs.takeover=0s"));
      return fault("broker_crash", leader, begins_, std::nullopt);
    }
    // No other replica can take over, and the broker cannot come back until its old session has run out.
    declare_topics(1);
    fence_after(std::min(target_.config.session_timeout, held + length_ * 9 / 10));
    fault("broker_crash", leader, begins_, length_);
  }

  void silence_leader(Ending ending) {
    const bool replaced = ending == Ending::replaced;
    fence_after(replaced ? length_ : length_ + 1min);
    fault("broker_freeze", broker(victim_.front()), begins_, replaced ? std::nullopt : std::optional(length_));
  }

  // A controlled shutdown shrinks the ISR at once, and takes one heartbeat.
  void stop_follower() {
    declare_topics(target_.brokers);
    fence_after(target_.config.session_timeout);
    configure("controlled.shutdown.enable", "true");
    // From 3.7, a request that is caught waiting for followers hangs, which would spare the retries by luck.
    set(path_to(target_.name, "kafka=3.6"));
    // The follower is to rejoin as soon as it is back.
    configure("replica.fetch.wait.max.ms", std::to_string(heartbeat_ / 1ms));
    configure("replica.fetch.backoff.ms", std::to_string(heartbeat_ / 1ms));
    fault("broker_stop", broker(victim_.back()), begins_, length_);
  }

  void cut_link() {
    const auto& scenario = subject_.scenario;
    const int site = subject_.pipeline().site;
    const Link* link = link_between(scenario, site, target_.site);
    if (link == nullptr && subject_.mirror() != nullptr) {
      link = link_between(scenario, site, scenario.clusters[subject_.mirror()->from].site);
    }
    if (link != nullptr) return fault("link_cut", link->name, begins_, length_);
    // The pipeline uses no link, so every broker falls silent, and the controller takes no notice.
    fence_after(length_ + 1min);
    for (int index = 0; index < target_.brokers; ++index) fault("broker_isolate", broker(index), begins_, length_);
  }

  // The first follower is the next leader. With acks=all it must get the batch, for that to be stored twice.
  void hold_followers(Outage outage) {
    // A follower that is shutting down would still fetch.
    const Duration lasts = hitch_ + (outage == Outage::under_min_isr ? heartbeat_ : Duration{});
    const bool awaits_all = subject_.producer().acks == settings::Acks::all;
    for (std::size_t place = awaits_all ? std::max<std::size_t>(victim_.size() - 1, 1) : 1; place < victim_.size();
         ++place) {
      fault("follower_stall", broker(victim_[place]), begins_ - hitch_, lasts);
    }
  }

  const Subject& subject_;
  const Cluster& target_;
  const std::vector<int>& victim_;
  ScenarioSource source_;
  std::vector<std::string> faults_;
  Duration begins_{};
  Duration hitch_{};
  Duration length_{};
  Duration heartbeat_{};
  bool has_lone_replicas_ = false;
};

std::vector<Ending> endings_of(const Subject& subject, Outage outage) {
  const bool has_followers = victim_of(subject).size() > 1;
  if (outage == Outage::under_min_isr && !has_followers) return {};
  const bool can_be_replaced = has_followers && (outage == Outage::broker_crash || outage == Outage::broker_freeze);
  if (can_be_replaced) return {Ending::replaced, Ending::returns};
  return {Ending::returns};
}

}  // namespace

std::string_view name_of(Outage outage) {
  constexpr std::array<std::string_view, all_outages.size()> names{"leader_change", "broker_crash", "broker_freeze",
                                                                   "under_min_isr", "link_cut"};
  return names.at(static_cast<std::size_t>(outage));
}

std::vector<Take> takes_of(const Subject& subject, Outage outage, int seeds) {
  constexpr std::array onsets{Onset::unconfirmed, Onset::unread, Onset::random};
  std::vector<Take> takes;
  for (const Ending ending : endings_of(subject, outage)) {
    // However few the seeds, both hitches are tried.
    for (int index = 0; index < std::max(seeds, 2); ++index) {
      takes.push_back({outage, ending, onsets.at(index % onsets.size()), subject.scenario.seed + index % seeds});
    }
  }
  return takes;
}

Staging stage(const Subject& subject, const Take& take, Duration length, Duration tail) {
  Script script(subject);
  script.strike(take, length);
  return script.finish(tail);
}

Staging stage_calm(const Subject& subject, Duration length) { return Script(subject).finish(length); }

}  // namespace mirrorlab::budget
