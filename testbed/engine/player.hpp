#pragma once

#include <memory>
#include <optional>

#include "sim/loop.hpp"
#include "testbed/figures/timeline.hpp"

namespace mirrorlab::kafka {
struct Records;
}

namespace mirrorlab::sim {
class Host;
}

namespace mirrorlab::engine {

struct Testbed;

// A pipeline of any kind, as the engine runs it: its model, joined to the audit and to its explanation.
class Player {
 public:
  virtual ~Player() = default;

  // At time 0, once backlogs are in place. `on_failure` hears of each task that an error ends.
  virtual void start(sim::Callback on_failure) = 0;
  // Records of a load that goes into this pipeline. Its backlog comes before start().
  virtual void write(const Load& /*load*/, const LoadShare& /*share*/, const kafka::Records& /*records*/) {
    fail_invariant("a load goes only into a pipeline that takes one");
  }

  // Each of the first two keeps the worker down until a matching restart().
  virtual void crash(int worker) = 0;
  virtual void shut_down(int worker) = 0;
  virtual void restart(int worker) = 0;
  [[nodiscard]] virtual sim::Host& host(int worker) const = 0;
  // Whether a rolling restart may go on from that worker.
  [[nodiscard]] virtual bool has_settled(int worker) const = 0;

  // Whether running on after the loads could still deliver something.
  [[nodiscard]] virtual bool has_work() const = 0;
  // Ten times a second. `sources_finished` means that the loads will add nothing more.
  virtual audit::Reading sample(bool sources_finished) = 0;
  // Once for each row of the timeline.
  virtual figures::Gauges::OfPipeline gauges() = 0;
  // Adds its version, metrics, tables and explanation. The events are in the result already.
  virtual void conclude(Result& result, std::optional<audit::FaultWindow> faults) const = 0;
};

// Each is defined in its kind's file.
std::unique_ptr<Player> make_player(Testbed& bed, const Pipeline& pipeline, const MirrorSpec& mirror);
std::unique_ptr<Player> make_player(Testbed& bed, const Pipeline& pipeline, const CdcSpec& cdc);
std::unique_ptr<Player> make_player(Testbed& bed, const Pipeline& pipeline, const SparkSpec& spark);
std::unique_ptr<Player> make_player(Testbed& bed, const Pipeline& pipeline, const XdrSpec& xdr);

}  // namespace mirrorlab::engine
