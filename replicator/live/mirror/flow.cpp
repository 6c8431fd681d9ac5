#include "replicator/live/mirror/flow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/format.hpp"
#include "base/text.hpp"
#include "replicator/core/dealing.hpp"
#include "replicator/core/topics.hpp"
#include "replicator/live/clock.hpp"
#include "replicator/live/driver.hpp"
#include "replicator/live/mirror/offsets_topic.hpp"
#include "replicator/live/mirror/topic_reader.hpp"

namespace mirrorlab::live {
namespace {

using Topics = std::map<std::string, int>;

constexpr Duration lag_timeout = 2s;
constexpr Duration refresh_retry = 10s;

// Finds one flow's topics, makes their copies, deals them to tasks, and reports.
class Flow {
 public:
  Flow(const FlowConfig& config, const FlowOptions& options, const Listener& listener, const Cancelled& cancelled)
      : config_(config),
        mirror_(config.mirror),
        options_(options),
        listener_(listener),
        cancelled_(cancelled),
        policy_(mirror_.topics),
        source_(config.source_admin, mirror_.source_alias, config.admin_timeout, listener, cancelled),
        target_(config.target_admin, mirror_.target_alias, config.admin_timeout, listener, cancelled),
        driver_({mirror_.core, config.producer}, listener) {}

  bool run() {
    if (begin()) watch();
    driver_.stop();
    const Totals totals = driver_.totals();
    listener_({.kind = News::Kind::stopped,
               .records = totals.records,
               .bytes = totals.bytes,
               .unconfirmed = totals.unconfirmed,
               .batches_retried = totals.batches_retried});
    return totals.failures == 0;
  }

 private:
  // Whoever asks for restarts wants a cluster to be waited for, too.
  bool begin() {
    while (!cancelled_()) {
      try {
        auto topics = selected_topics();
        open_offsets();
        take_up(std::move(topics));
        return true;
      } catch (const RunError& error) {
        if (cancelled_()) break;
        if (!mirror_.core.restart_after) throw;
        listener_({.text = fmt::format("{}; trying again", error.what())});
        sleep_until(now() + std::max<Duration>(*mirror_.core.restart_after, 1s));
      }
    }
    return false;
  }

  void watch() {
    Instant refresh_at = now() + config_.refresh_interval;
    reported_at_ = now();
    for (; !cancelled_() && !is_hopeless(); std::this_thread::sleep_for(glance)) {
      if (now() >= reported_at_ + options_.report_interval) report();
      if (now() < refresh_at) continue;
      const Duration pause = refresh() ? config_.refresh_interval : std::min(config_.refresh_interval, refresh_retry);
      refresh_at = now() + pause;
    }
  }

  void sleep_until(Instant instant) const {
    while (now() < instant && !cancelled_()) std::this_thread::sleep_for(glance);
  }

  [[nodiscard]] bool is_hopeless() const {
    const Totals totals = driver_.totals();
    return !mirror_.core.restart_after && totals.tasks > 0 && totals.tasks_failed == totals.tasks;
  }

  bool refresh() {
    try {
      if (auto topics = selected_topics(); topics != topics_) take_up(std::move(topics));
      return true;
    } catch (const RunError& error) {
      if (!cancelled_()) listener_({.text = fmt::format("new topics and partitions must wait: {}", error.what())});
      return false;
    }
  }

  Topics selected_topics() {
    auto topics = source_.topics();
    std::erase_if(topics, [&](const auto& topic) { return policy_.select(topic.first) != core::Selection::copied; });
    return topics;
  }

  void open_offsets() {
    const std::string& name = mirror_.offsets_topic;
    if (!target_.topics().contains(name)) {
      target_.create({{name, mirror_.offsets_partitions, mirror_.offsets_replication_factor, config_.offsets_config}});
      target_.await({{name, 1}});
    }
    offsets_.emplace(
        OffsetsConfig{name, mirror_.topics.source_alias, config_.offsets_producer, config_.offsets_consumer},
        target_.topics()[name], listener_);
  }

  void take_up(Topics topics) {
    make_copies(topics);
    driver_.stop();
    topics_ = std::move(topics);
    start_tasks();
  }

  void make_copies(const Topics& topics) {
    const Topics present = target_.topics();
    Topics wanted;
    std::vector<std::string> missing;
    for (const auto& [name, partitions] : topics) {
      const auto copy = policy_.remote_name(name);
      wanted[copy] = partitions;
      if (!present.contains(copy)) {
        missing.push_back(name);
      } else if (present.at(copy) < partitions) {
        target_.grow(copy, partitions);
      }
    }
    std::vector<NewTopic> copies;
    for (const auto& [name, entries] : source_.configs(missing)) {
      copies.push_back({policy_.remote_name(name), topics.at(name), mirror_.replication_factor,
                        settings::copied_topic_entries(mirror_, entries)});
      check_batch_size(copies.back());
    }
    target_.create(copies);
    target_.await(wanted);
  }

  // Java splits a batch that is refused as too large. librdkafka fails it.
  void check_batch_size(const NewTopic& copy) const {
    const Bytes batch = std::min(mirror_.producer.batch_size, mirror_.producer.max_request_size);
    for (const auto& entry : copy.config) {
      if (entry.key != "max.message.bytes" || parse_integer(entry.value) >= batch) continue;
      listener_({.text = fmt::format("{} takes batches of at most {} bytes, so a full one will fail; set {} to that",
                                     copy.name, entry.value,
                                     working_spelling(mirror_, settings::MirrorPart::producer, "batch.size"))});
    }
  }

  void start_tasks() {
    std::vector<core::SourceTopic> topics;
    for (const auto& [name, partitions] : topics_) topics.push_back({name, partitions});
    const auto dealt = core::deal_partitions(topics, mirror_.max_tasks, mirror_.contiguous_dealing);

    progress_.clear();
    Count count = 0;
    for (core::TaskId task = options_.share.index; task < std::ssize(dealt); task += options_.share.workers) {
      std::vector<TopicPartition> partitions;
      for (const auto& one : dealt[task]) partitions.push_back({topics[one.topic].name, one.partition});
      count += std::ssize(partitions);
      progress_[task] = std::make_shared<Progress>(std::move(partitions));
    }
    listener_({.kind = News::Kind::started, .tasks = static_cast<int>(progress_.size()), .partitions = count});
    if (topics.empty()) listener_({.text = "no topic of the source is selected; check topics and topics.exclude"});
    for (const auto& [task, progress] : progress_) driver_.start(task, plan_for(task, progress));
  }

  TaskPlan plan_for(core::TaskId task, const std::shared_ptr<Progress>& progress) {
    TaskPlan plan{static_cast<int>(progress->partitions.size()), {}, offsets_->store_for(progress->partitions)};
    for (const auto& [topic, partition] : progress->partitions) {
      plan.destinations.push_back({policy_.remote_name(topic), partition});
    }
    const Listener listener = [this, task](News news) {
      news.task = task;
      listener_(news);
    };
    plan.open_source = [this, progress, listener](const std::vector<core::Position>& committed, Wake wake) {
      return std::make_unique<TopicReader>(config_.consumer, mirror_.consumer.max_poll_records, progress, committed,
                                           listener, std::move(wake));
    };
    return plan;
  }

  // Asked of the source afresh: a consumer that has stopped fetching no longer learns how far it is behind.
  [[nodiscard]] std::optional<Count> unread() const {
    std::vector<TopicPartition> partitions;
    for (const auto& [task, progress] : progress_) {
      partitions.insert(partitions.end(), progress->partitions.begin(), progress->partitions.end());
    }
    const auto starts = list_offsets(source_.client(), partitions, Bound::start, lag_timeout);
    const auto ends = starts ? list_offsets(source_.client(), partitions, Bound::end, lag_timeout) : std::nullopt;
    if (!ends) return std::nullopt;
    Count unread = 0;
    std::size_t index = 0;
    for (const auto& [task, progress] : progress_) {
      for (const Offset next : progress->next) {
        unread += std::max<Count>((*ends)[index] - std::max(next, (*starts)[index]), 0);
        ++index;
      }
    }
    return unread;
  }

  void report() {
    const auto behind = unread();
    const Totals totals = driver_.totals();
    const double seconds = to_seconds(now() - reported_at_);
    listener_({.kind = News::Kind::report,
               .tasks = totals.tasks,
               .tasks_failed = totals.tasks_failed,
               .records = totals.records,
               .bytes = totals.bytes,
               .records_per_second = static_cast<double>(totals.records - reported_.records) / seconds,
               .bytes_per_second = static_cast<double>(totals.bytes - reported_.bytes) / seconds,
               .lag = behind ? std::optional(*behind + totals.unconfirmed) : std::nullopt,
               .unconfirmed = totals.unconfirmed,
               .batches_retried = totals.batches_retried});
    reported_ = totals;
    reported_at_ = now();
  }

  const FlowConfig& config_;
  const settings::MirrorConfig& mirror_;
  const FlowOptions& options_;
  const Listener& listener_;
  const Cancelled& cancelled_;
  core::TopicPolicy policy_;
  Admin source_;
  Admin target_;
  std::optional<OffsetsTopic> offsets_;
  Topics topics_;
  std::map<core::TaskId, std::shared_ptr<Progress>> progress_;
  Totals reported_;
  Instant reported_at_;
  Driver driver_;
};

}  // namespace

bool run_flow(const FlowConfig& config, const FlowOptions& options, const Listener& listener,
              const Cancelled& cancelled) {
  const Listener named = [&](News news) {
    news.flow = config.name;
    listener(news);
  };
  return Flow(config, options, named, cancelled).run();
}

}  // namespace mirrorlab::live
