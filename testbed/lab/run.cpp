#include "testbed/lab/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "testbed/lab/faults.hpp"
#include "testbed/lab/findings.hpp"
#include "testbed/lab/meters.hpp"
#include "testbed/lab/warm_up.hpp"

namespace mirrorlab::lab {
namespace {

constexpr Duration glance = 2ms;
constexpr Duration start_patience = 5min;
constexpr Duration quiet_for_duplicates = 1s;
constexpr Duration quiet_for_stragglers = 5s;

class Run {
 public:
  Run(const Bench& bench, const Progress& progress)
      : bench_(bench),
        scenario_(bench.scenario),
        journal_(bench.journal),
        progress_(progress),
        layout_(scenario_),
        ledger_(layout_.keys()) {}

  Result carry_out() {
    start_clusters();
    Loads loads(bench_, layout_, clusters_, ledger_);
    Tail tail(bench_, layout_, clusters_, ledger_);
    loads_ = &loads;
    tail_ = &tail;
    loads.preload();
    await("the backlog and the tail", [&] { return loads.unanswered() == 0 && tail.is_ready(); });
    start_workers();

    Result result{.backend = "kafka", .scenario = scenario_.name, .seed = scenario_.seed};
    Faults faults(bench_, clusters_, pipelines_, loads, tail);
    Meters meters(members());
    journal_.start();
    const bool in_time = run_clock(faults, meters);
    journal_.stop();
    meters.add_to(result);
    loads.add_warnings();

    progress_(1, "reading back");
    stop_workers(in_time);
    tail.read_back();
    add_findings(result, {bench_, layout_, clusters_, pipelines_, tail, ledger_, faults.window(), loads_finished_});
    for (LiveCluster& cluster : clusters_) cluster.delete_topics();
    result.run.simulated_time = to_seconds(journal_.now());
    result.events = journal_.events();
    result.warnings.insert(result.warnings.begin(), journal_.warnings().begin(), journal_.warnings().end());
    return result;
  }

 private:
  void poll() {
    bench_.network.check();
    for (LiveCluster& cluster : clusters_) cluster.poll();
    if (loads_ != nullptr) loads_->poll();
    if (tail_ != nullptr) tail_->poll();
    for (Workers& workers : pipelines_) workers.poll();
  }

  void await(const std::string& what, const std::function<bool()>& holds) {
    const auto step = [&] {
      progress_(0, "waiting for " + what);
      poll();
      return holds();
    };
    if (wait_until(step, start_patience)) return;
    Words said;
    for (Member* member : members()) said.push_back(fmt::format("{}: {}", member->name(), member->last_words()));
    throw RunError(
        fmt::format("waited {} in vain for {}. {}", format_duration(start_patience), what, join(said, ". ")));
  }

  std::vector<Member*> members() {
    std::vector<Member*> all;
    const auto add = [&](auto& owner) {
      for (Member& member : owner.members()) all.push_back(&member);
    };
    std::ranges::for_each(pipelines_, add);
    std::ranges::for_each(clusters_, add);
    return all;
  }

  void start_clusters() {
    for (int index = 0; index < std::ssize(scenario_.clusters); ++index) clusters_.emplace_back(bench_, index);
    await("the brokers", [&] { return std::ranges::all_of(clusters_, &LiveCluster::has_all_brokers); });
    for (LiveCluster& cluster : clusters_) cluster.create_topics();
    await("the topics", [&] { return std::ranges::all_of(clusters_, &LiveCluster::has_all_leaders); });
    warm_up(clusters_);
  }

  void start_workers() {
    for (int index = 0; index < std::ssize(scenario_.pipelines); ++index) {
      pipelines_.emplace_back(bench_, clusters_, index, layout_.plans()[index].tasks);
      first_missing_.emplace_back(layout_.plans()[index].lanes.size());
    }
    if (std::ranges::all_of(scenario_.loads, [](const Load& load) { return load.backlog == 0; }))
      return await("the replicator", [&] { return std::ranges::all_of(pipelines_, &Workers::are_ready); });
    // A backlog is being copied from the moment that a task runs.
    await("the replicator", [&] { return std::ranges::any_of(pipelines_, &Workers::any_task_started); });
    if (pipelines_.size() > 1 || pipelines_.front().spec().workers > 1)
      journal_.warn("with a backlog, the clock starts with the first task, while other workers may still be starting");
  }

  // Whether it ended before the limit.
  bool run_clock(Faults& faults, Meters& meters) {
    const Instant loads_end{scenario_.duration};
    for (Instant now; now < loads_end + scenario_.drain; now = journal_.now()) {
      faults.poll();
      poll();
      meters.poll(now);
      if (!loads_finished_ && loads_->finished()) loads_finished_ = journal_.now();
      if (scenario_.stop_on_failure && has_failure()) {
        journal_.warn(fmt::format("stop_on_failure ended the run at {}", format_seconds(to_seconds(now))));
        return false;
      }
      if (loads_finished_ && faults.finished() && is_over()) return true;
      progress_(to_seconds(now) / to_seconds(loads_end),
                now <= loads_end ? fmt::format("{} of {}, live", format_duration(now.time_since_epoch()),
                                               format_duration(scenario_.duration))
                                 : "draining for " + format_duration(now - loads_end));
      pause(glance);
    }
    return false;
  }

  [[nodiscard]] bool has_failure() const {
    return std::ranges::any_of(pipelines_, [](const Workers& workers) { return workers.stats().failures > 0; });
  }

  bool has_everything(int pipeline, int index) {
    const audit::LanePlan& lane = layout_.plans()[pipeline].lanes[index];
    const auto& source = ledger_.log(lane.source);
    std::size_t& next = first_missing_[pipeline][index];
    while (next < source.size() && ledger_.holds(lane.target, source[next].label)) ++next;
    return next >= source.size();
  }

  // Its last record has arrived or been passed over, so those that are missing will not come.
  [[nodiscard]] bool is_through(int pipeline, const audit::LanePlan& lane) const {
    const Sighting& last = ledger_.log(lane.source).back();
    return journal_.now() - tail_->last_arrival() > quiet_for_stragglers &&
           (ledger_.holds(lane.target, last.label) || tail_->committed(pipeline, lane) > last.offset);
  }

  bool is_over() {
    if (!std::ranges::all_of(pipelines_, &Workers::are_at_rest)) last_stir_ = journal_.now();
    if (journal_.now() - std::max(last_stir_, tail_->last_arrival()) < quiet_for_duplicates) return false;
    bool abandoned = false;
    for (int pipeline = 0; pipeline < std::ssize(pipelines_); ++pipeline) {
      const auto& lanes = layout_.plans()[pipeline].lanes;
      for (int index = 0; index < std::ssize(lanes); ++index) {
        if (has_everything(pipeline, index) || is_through(pipeline, lanes[index])) continue;
        if (!pipelines_[pipeline].is_down_for_good(lanes[index].task)) return false;
        abandoned = true;
      }
    }
    if (abandoned) {
      journal_.warn(
          fmt::format("the run ended at {}, since nothing would restart what was down; rpo_max would have grown until "
                      "the end of `drain`",
                      format_seconds(to_seconds(journal_.now()))));
    }
    return true;
  }

  // Only a commit tells a record that is lost from one that is pending, so a worker that has left gaps makes its last.
  void stop_workers(bool in_time) {
    Duration patience = 10s;
    for (int pipeline = 0; pipeline < std::ssize(pipelines_); ++pipeline) {
      Workers& workers = pipelines_[pipeline];
      const auto& lanes = layout_.plans()[pipeline].lanes;
      bool has_gaps = false;
      for (int index = 0; index < std::ssize(lanes); ++index)
        has_gaps = has_gaps || (!has_everything(pipeline, index) && !workers.is_down_for_good(lanes[index].task));
      for (Member& member : workers.members()) in_time&& has_gaps&& member.is_up() ? member.stop() : member.crash();
      patience += workers.core_config().shutdown_timeout;
    }
    const auto are_gone = [&] {
      poll();
      return std::ranges::all_of(
          pipelines_, [](Workers& workers) { return std::ranges::none_of(workers.members(), &Member::has_process); });
    };
    if (wait_until(are_gone, patience)) return;
    for (Workers& workers : pipelines_) std::ranges::for_each(workers.members(), &Member::crash);
  }

  const Bench& bench_;
  const Scenario& scenario_;
  Journal& journal_;
  const Progress& progress_;
  Layout layout_;
  Ledger ledger_;
  std::deque<LiveCluster> clusters_;
  std::deque<Workers> pipelines_;
  Loads* loads_ = nullptr;
  Tail* tail_ = nullptr;
  std::vector<std::vector<std::size_t>> first_missing_;  // By pipeline and lane: an index into the source's log.
  std::optional<Instant> loads_finished_;
  Instant last_stir_;
};

}  // namespace

Result carry_out(const Bench& bench, const Progress& progress) { return Run(bench, progress).carry_out(); }

}  // namespace mirrorlab::lab
