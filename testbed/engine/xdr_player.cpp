// Plays an Aerospike cluster that ships with XDR.
#include <algorithm>

#include "models/kafka/records.hpp"
#include "testbed/audit/write_audit.hpp"
#include "testbed/engine/player.hpp"
#include "testbed/engine/testbed.hpp"
#include "testbed/engine/xdr_observer.hpp"
#include "testbed/figures/metrics.hpp"

namespace mirrorlab::engine {
namespace {

// Until the digest log overwrites what is unshipped. Stop-writes comes first, if it is set.
std::optional<double> time_to_loss(const XdrSource& source, const explain::XdrNodeOutcome& node) {
  if (node.counters.overwritten_unread > 0) return 0;
  if (node.log_is_steady || source.config.min_digestlog_free_pct > 0) return std::nullopt;
  return static_cast<double>(source.digestlog_entries() - node.log_needed) / node.log_growth;
}

class XdrPlayer final : public Player {
 public:
  XdrPlayer(Testbed& bed, const Pipeline& pipeline, const XdrSource& source)
      : bed_(bed),
        pipeline_(pipeline),
        source_(source),
        keyspace_(xdr::keyspace_of(bed.scenario, pipeline)),
        audit_(keyspace_.streams(), pipeline.workers, static_cast<int>(source.destinations.size()),
               {bed.scenario.warmup, bed.scenario.duration}),
        cluster_(bed.world, bed.scenario, pipeline, keyspace_, audit_),
        observer_(bed.world, bed.scenario, pipeline, cluster_) {}

  void start(sim::Callback /*on_failure*/) override { cluster_.start(); }
  void write(const Load& load, const LoadShare& /*share*/, const kafka::Records& records) override {
    cluster_.write(load, records.count(), records.first_stamp, records.last_stamp);
  }

  void crash(int worker) override { cluster_.nodes()[worker].crash(); }
  void shut_down(int worker) override { cluster_.nodes()[worker].shut_down(); }
  void restart(int worker) override { cluster_.nodes()[worker].restart(); }
  [[nodiscard]] sim::Host& host(int worker) const override { return cluster_.nodes()[worker].host(); }
  // Migrations are not modelled, and an operator does not wait for XDR's replay.
  [[nodiscard]] bool has_settled(int /*worker*/) const override { return true; }
  [[nodiscard]] bool has_work() const override { return cluster_.has_work(); }

  audit::Reading sample(bool sources_finished) override {
    const audit::Reading reading = audit_.sample(bed_.now());
    observer_.sample();
    const bool drained = sources_finished && (reading.lag == 0 || !has_work());
    drained_at_ = drained ? std::optional(drained_at_.value_or(bed_.now())) : std::nullopt;
    return reading;
  }

  figures::Gauges::OfPipeline gauges() override { return {.added = observer_.take_row()}; }

  void conclude(Result& result, std::optional<audit::FaultWindow> faults) const override {
    const explain::XdrOutcome outcome = outcome_of(faults);
    result.versions.emplace_back(pipeline_.name, "aerospike-" + source_.config.version.text());
    figures::add_pipeline(
        result, pipeline_.name, {}, outcome.common,
        {{"keeps_up", outcome.keeps_up()},
         {"bottleneck", std::string(name_of(explain::xdr_bottleneck(bed_.scenario, pipeline_, outcome)))},
         {"memory_peak", {}}});
    Fields added = observer_.metrics();
    added.emplace_back("more_read_threads_help", explain::more_threads_help(bed_.scenario, pipeline_, outcome));
    added.emplace_back("unwritten", outcome.unwritten);
    figures::add_metrics(result, MetricOwner::xdr, pipeline_.name, added);
    result.tables.push_back(destinations_table());
    result.explanations.emplace_back(pipeline_.name,
                                     explain::explain_xdr(bed_.scenario, pipeline_, outcome, result.events));
  }

 private:
  [[nodiscard]] explain::XdrOutcome outcome_of(std::optional<audit::FaultWindow> faults) const {
    explain::XdrOutcome outcome = observer_.outcome();
    explain::Outcome& common = outcome.common;
    common.audit = audit_.conclude(
        bed_.now(), [this](const auto& visit) { cluster_.for_each_owed(visit); }, faults);
    common.stats = {.batches_retried = outcome.sum(&XdrCounters::relogged_batches),
                    .restarts = outcome.sum(&XdrCounters::restarts),
                    .cpu_peak = observer_.cpu_peak()};
    auto& soonest = common.audit.total.time_to_loss;
    for (int node = 0; node < pipeline_.workers; ++node) {
      common.tasks.push_back({.worker = node});
      const auto left = common.audit.tasks[node].time_to_loss = time_to_loss(source_, outcome.nodes[node]);
      if (left && (!soonest || left < soonest)) soonest = left;
    }
    if (drained_at_ && common.audit.total.pending == 0) common.drain_time = to_seconds(*drained_at_ - bed_.loads_end());
    return outcome;
  }

  [[nodiscard]] Table destinations_table() const {
    Table table{pipeline_.name + ".destinations"};
    for (const audit::DestinationTally& tally : audit_.destinations(bed_.now())) {
      table.rows.push_back({{"destination", source_.destinations[table.rows.size()].name},
                            {"delivered", tally.delivered},
                            {"duplicated", tally.duplicated},
                            {"reordered", tally.reordered},
                            {"throughput", tally.throughput}});
    }
    return table;
  }

  Testbed& bed_;
  const Pipeline& pipeline_;
  const XdrSource& source_;
  xdr::Keyspace keyspace_;
  audit::WriteAudit audit_;
  xdr::Cluster cluster_;
  XdrObserver observer_;
  std::optional<Instant> drained_at_;
};

}  // namespace

std::unique_ptr<Player> make_player(Testbed& bed, const Pipeline& pipeline, const XdrSpec& xdr) {
  return std::make_unique<XdrPlayer>(bed, pipeline, *xdr.source);
}

}  // namespace mirrorlab::engine
