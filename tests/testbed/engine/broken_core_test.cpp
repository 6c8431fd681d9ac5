// This program defines core::Worker itself, so the linker leaves the real one out, and the models drive a core that
// can be made to commit too early. The real core runs in the engine's process.
#include <gtest/gtest.h>

#include <deque>

#include "replicator/core/worker.hpp"
#include "testbed/engine/simulate.hpp"
#include "tests/support/forked.hpp"
#include "tests/support/runs.hpp"

namespace mirrorlab {
namespace {

enum class CommitsWhen { acknowledged, handed_over };
CommitsWhen commits_when = CommitsWhen::acknowledged;

}  // namespace

class core::Worker::State {
 public:
  std::deque<Span> unsent;
  std::int64_t commits = 0;
};

core::Worker::Worker(const Config& /*config*/) : state_(std::make_unique<State>()) {}
core::Worker::~Worker() = default;
void core::Worker::handle_deadline(Instant /*now*/, std::vector<Action>& /*actions*/) {}
std::optional<Instant> core::Worker::next_deadline() const { return std::nullopt; }

// Enough for one task whose producer never fills or fails.
void core::Worker::handle(Instant /*now*/, const Event& event, std::vector<Action>& actions) {
  const auto act = [&](auto what) { actions.push_back({event.task, 1, std::move(what)}); };
  const auto commit_if = [&](CommitsWhen moment, PartitionId partition, Offset last) {
    if (commits_when == moment) act(action::Commit{.commit = ++state_->commits, .positions = {{partition, last + 1}}});
  };
  auto& unsent = state_->unsent;
  if (const auto* start = std::get_if<event::Start>(&event.what)) return act(action::Open{start->partitions});
  if (const auto* acked = std::get_if<event::Acked>(&event.what)) {
    return commit_if(CommitsWhen::acknowledged, acked->span.partition, acked->span.last);
  }
  if (const auto* polled = std::get_if<event::Polled>(&event.what)) {
    unsent.assign(polled->spans.begin(), polled->spans.end());
  } else if (const auto* queued = std::get_if<event::Queued>(&event.what)) {
    commit_if(CommitsWhen::handed_over, unsent.front().partition, queued->last);
    if (queued->last == unsent.front().last) unsent.pop_front();
  } else if (!std::holds_alternative<event::Opened>(event.what)) {
    return;
  }
  unsent.empty() ? act(action::Poll{1s}) : act(action::Send{unsent.front()});
}

namespace {

// From 10 s the target's leader is frozen, so the 300 records of the next 3 s are in the producer when it is killed.
// The offsets topic is on another broker.
constexpr const char* crash_with_a_full_producer = R"(
version: 1
duration: 30 s
clusters:
  primary: {brokers: 1, kafka: "3.9", topics: {orders: {partitions: 1}}}
  backup: {brokers: 2, kafka: "3.9"}
loads:
  traffic: {into: primary/orders, rate: 100 records/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    client: java-3.9
    connector: {replication.factor: 1}
    worker: {offset.flush.interval.ms: 100, offset.storage.partitions: 1, offset.storage.replication.factor: 1}
faults:
  pause: {kind: broker_freeze, where: backup/1, at: 10 s, for: 4 s}
  crash: {kind: worker_crash, where: dr/1, at: 13 s, for: 2 s}
)";

struct Counts {
  double delivered;
  double lost;
};

Counts counts_of(const Result& result) {
  return {runs::number(result, "dr.delivered"), runs::number(result, "dr.lost")};
}

Counts run_with_a_core_that(CommitsWhen moment) {
  return runs::forked([moment] {
    commits_when = moment;
    ScenarioSource source{.name = "test.yaml", .text = crash_with_a_full_producer};
    return counts_of(engine::simulate(read_scenario(source)));
  });
}

TEST(Audit, FindsNothingLostByASoundCore) {
  for (const Counts counts :
       {counts_of(runs::run_text(crash_with_a_full_producer)), run_with_a_core_that(CommitsWhen::acknowledged)}) {
    EXPECT_EQ(counts.delivered, 3000);
    EXPECT_EQ(counts.lost, 0);
  }
}

TEST(Audit, CatchesACoreThatCommitsTooEarly) {
  const Counts counts = run_with_a_core_that(CommitsWhen::handed_over);
  EXPECT_NEAR(counts.lost, 300, 3);
  EXPECT_EQ(counts.delivered + counts.lost, 3000);
}

}  // namespace
}  // namespace mirrorlab
