// An Aerospike cluster that ships to up to three destinations.
#include <algorithm>

#include "tests/scenarios/drawing.hpp"

namespace mirrorlab::runs {
namespace {

class XdrDrawing : public Drawing {
 public:
  explicit XdrDrawing(int seed)
      : Drawing(seed), nodes_(pick({1, 2, 3, 5})), copies_(std::min(nodes_, pick({1, 2, 2, 3}))) {
    // Ticks fall on multiples of 50 ms, and faults between them, when a healthy disk has emptied the write queue.
    line(fmt::format("tick: {0} ms\nfirst_tick: {0} ms", pick({50, 200})));
    line("links:");
    for (int link = 0; link < links; ++link) draw_link(link, 0);
    draw_load();
    draw_pipeline();
    line("faults:");
    if (copies_ > 1 && chance(0.4)) scapegoat_ = 1 + random_.below(nodes_);
    slow_disks_ = chance(0.4);
    for (int left = random_.below(6); left > 0; --left) draw_fault();
  }

 private:
  static constexpr int links = 2;

  void draw_load() {
    Keys keys = draw_volume();
    keys.emplace_back("into: ship");
    pipeline_.new_keys = chance(0.5);
    if (!pipeline_.new_keys) {
      const int skew = pick({0, 1});
      keys.push_back(fmt::format("keys: {}, skew: {}", pick({1, 7, 300, 100000}), skew));
    }
    line("loads:");
    thing("traffic", keys);
    if (!chance(0.2)) return;
    thing("more",
          {fmt::format("into: ship, backlog: 1000 records, backlog_age: 1 min, record_size: {} B", record_size_)});
    drawn_.records += 1000;
    drawn_.backlog += 1000;
  }

  // Records a second, which a write that needs shipping cannot outrun.
  double limit(std::initializer_list<double> ample, double tight) {
    return drawn_.roomy || chance(0.5) ? pick(ample) : tight;
  }
  void cap(double records_per_second) {
    if (pipeline_.new_keys) pipeline_.ceiling = std::min(pipeline_.ceiling, records_per_second * record_size_);
  }

  std::string draw_destinations() {
    Keys destinations;
    for (int number = pick({1, 1, 2, 3}); number > 0; --number) {
      const double capacity = limit({1000, 1e6}, 100);
      cap(capacity);
      destinations.push_back(
          fmt::format("dc{}: {{site: site{}, capacity: {:.0f} records/s}}", number, pick({0, 1, 1, 2}), capacity));
    }
    return map_of(destinations);
  }

  Keys draw_config(const std::string& release, int threads) {
    Keys config{fmt::format("xdr-read-threads: {}, dc-connections: {}", threads, pick({1, 4}))};
    vary(config, "xdr-hotkey-time-ms", {0, 3000});
    vary(config, "xdr-write-timeout", {drawn_.roomy ? 4000 : 500, 30000});
    vary(config, "xdr-compression-threshold", {100});
    vary(config, "dc-connections-idle-ms", {2000});
    vary(config, release < "4.7" ? "transaction-queues" : "service-threads", {1, 2});
    if (chance(0.2)) {
      const double most = limit({1000}, 50);
      cap(most * nodes_);
      config.push_back(fmt::format("xdr-max-ship-throughput: {}", most));
    }
    if (chance(0.2)) config.push_back(fmt::format("xdr-max-ship-bandwidth: {:.0f}", slowest()));
    if (drawn_.safe) return config;
    if (chance(0.6)) config.emplace_back("xdr-digestlog-path: /log 1M");
    vary(config, "xdr-min-digestlog-free-pct", {20, 90});
    if (chance(0.03)) config.emplace_back(pick({"xdr-shipping-enabled: false", "enable-xdr: false"}));
    return config;
  }

  void draw_pipeline() {
    const std::string release = pick({"4.0", "4.5", "4.7", "4.9"});
    const int threads = pick({1, 3});
    const double per_thread = limit({2000, 50000}, 100);
    cap(per_thread * threads * nodes_);
    Keys costs{fmt::format("record: {} us", 1e6 / per_thread)};
    vary(costs, "preset", {"none"});
    vary(costs, "read_latency", {"0", "20 ms"});
    vary(costs, "read_capacity", {drawn_.roomy ? "2000 records/s" : "100 records/s"});
    vary(costs, "client_write", {"100 us"});
    Keys assumptions{"digestlog_entry: 800 B"};
    vary(assumptions, "request_queue", {1, 20});
    vary(assumptions, "response_queue", {1, 20});
    vary(assumptions, "first_in_flight", {1, 50});
    vary(assumptions, "failover_delay", {"0", "20 s"});
    line("pipelines:");
    thing("ship",
          {fmt::format("kind: xdr, site: site0, aerospike: '{}'", release),
           fmt::format("workers: {}, replication_factor: {}, host: {{cores: {}}}", nodes_, copies_, pick({1, 8})),
           "destinations: " + draw_destinations(), "config: " + map_of(draw_config(release, threads)),
           "costs: " + map_of(costs), "assumptions: " + map_of(assumptions)});
    pipeline_.copies = copies_;
    drawn_.pipelines.push_back(pipeline_);
  }

  // Replicas make up for whatever befalls one node. Otherwise a node has to come back, and with its write queue.
  // One that is back before its replicas take over has lost that queue too.
  [[nodiscard]] bool risks_loss(const std::string& kind, bool lasts) const {
    if (kind == "worker_crash") return slow_disks_ && !lasts;
    return kind == "rolling_restart" && scapegoat_;
  }

  void draw_fault() {
    const std::string kind = pick({"link_cut", "link_cut", "link_degrade", "worker_crash", "worker_crash",
                                   "worker_stop", "worker_freeze", "rolling_restart", "disk_slow"});
    const std::string node = fmt::format("ship/{}", scapegoat_.value_or(1 + random_.below(nodes_)));
    const bool of_node = kind.starts_with("worker");
    const bool lasts = (!drawn_.safe || (of_node && scapegoat_)) && chance(0.3);
    if ((drawn_.safe && risks_loss(kind, lasts)) || (kind == "disk_slow" && !slow_disks_)) return;
    const int at = 25 + 50 * pick({0, 1, 1, 1}) * random_.below(560);
    if (kind == "rolling_restart") return add_fault(kind, {"where: ship"}, "down_each", at);
    Keys keys{"where: " + (of_node ? node : fmt::format("link{}", random_.below(links)))};
    if (kind == "disk_slow") keys = {"where: " + (chance(0.5) ? node : "ship"), "factor: 1000000"};
    add_fault(kind, keys, lasts ? "" : "for", at);
  }

  DrawnPipeline pipeline_{.name = "ship", .kind = DrawnPipeline::Kind::xdr};
  int nodes_;
  int copies_;
  std::optional<int> scapegoat_;  // The node that every fault of a node strikes.
  bool slow_disks_ = false;
};

}  // namespace

DrawnScenario draw_xdr_scenario(int seed) { return XdrDrawing(seed).drawn(); }

}  // namespace mirrorlab::runs
