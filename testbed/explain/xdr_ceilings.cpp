#include "testbed/explain/xdr_ceilings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "experiment/socket_window.hpp"
#include "testbed/explain/subject.hpp"

namespace mirrorlab::explain {
namespace {

namespace aerospike = settings::aerospike;

// Advice leaves room to catch up after a hitch.
constexpr double xdr_headroom = 1.25;

Count whole(double amount) { return static_cast<Count>(std::min(std::ceil(amount - 1e-9), 1e15)); }
double per(double amount, double each) { return each > 0 ? amount / each : INFINITY; }

class Reckoner {
 public:
  Reckoner(const Scenario& scenario, const Pipeline& pipeline, const XdrOutcome& outcome)
      : scenario_(scenario),
        pipeline_(pipeline),
        source_(*std::get<XdrSpec>(pipeline.spec).source),
        config_(source_.config) {
    const XdrNodeOutcome& node = outcome.nodes[outcome.worst_node()];
    const double shipped_share = node.processed > 0 ? std::min(1.0, node.reads / node.processed) : 1;
    const bool keys_repeat = node.counters.hotkey_skips > 0 && shipped_share > 0;
    double writes = 0;
    for (const XdrNodeOutcome& each : outcome.nodes) writes += each.writes;
    nodes_ = node.writes > 0 ? writes / node.writes : pipeline.workers;
    const double offered = weigh_loads() / nodes_;
    // Under stop-writes a node takes less than its clients offer. Otherwise that is its rate without the jitter.
    const double wanted =
        outcome.unwritten > 0 || std::abs(offered - node.writes) < 0.01 * offered ? offered : node.writes;
    result_.needed = wanted * (keys_repeat ? shipped_share : 1);
    entries_a_record_ = keys_repeat ? 1 / shipped_share : 1;
    thread_time_ += to_seconds(source_.costs.skip) * (entries_a_record_ - 1);
    add_threads();
    add_reads();
    add_caps();
    for (int destination = 0; destination < std::ssize(source_.destinations); ++destination)
      add_destination(destination);
  }

  XdrCeilings result() && { return std::move(result_); }

 private:
  [[nodiscard]] bool carries_load(double rate) const { return rate > result_.needed && std::isfinite(rate); }
  // What the remedy for a stage of that rate is sized for. One that carries the load can only hold up a backlog.
  [[nodiscard]] double aim(double rate) const { return carries_load(rate) ? 2 * rate : xdr_headroom * result_.needed; }
  [[nodiscard]] const char* it_needs(double rate) const {
    return carries_load(rate) ? "To double that, it needs" : "It needs";
  }

  // Returns their rate in the last quarter.
  double weigh_loads() {
    double records = 0;
    for (const Load& load : scenario_.loads) {
      if (!load.pipeline || &scenario_.pipelines[*load.pipeline] != &pipeline_) continue;
      double rate = 0;
      for (const RateStep& step : load.steps) {
        if (step.at <= Instant{scenario_.duration - scenario_.duration / 8}) rate = step.records_per_second;
      }
      rate = std::max(rate, 1e-9);
      records += rate;
      thread_time_ += rate * to_seconds(source_.thread_time(load.record_size));
      wire_size_ += rate * source_.wire_size(load.record_size, load.compression_ratio);
      if (load.compression_ratio > 1 && !source_.compresses(load.record_size)) compressible_ = load.record_size;
    }
    thread_time_ /= records;
    wire_size_ /= records;
    return records;
  }

  void add(XdrHoldup stage, double rate, const std::string& sum, std::string remedy, std::string setting = {}) {
    result_.stages.push_back({stage, rate, fmt::format("{} at most {} on a node.", sum, format_records(rate)),
                              std::move(remedy), std::move(setting)});
  }
  static std::string in_conf(std::string_view block, std::string_view key, Count value) {
    return fmt::format("  aerospike.conf, in {}: {} {}\n", block, key, value);
  }

  void add_threads() {
    const double of_threads = per(static_cast<double>(config_.read_threads), thread_time_);
    result_.threads_needed = std::max(whole(aim(of_threads) * thread_time_), config_.read_threads + 1);
    add({XdrLimit::read_threads}, of_threads,
        fmt::format("{} at {} a record (see costs): that is", counted(config_.read_threads, "read thread"),
                    format_seconds(thread_time_)),
        "Add them in steps, and measure again:", in_conf("xdr", "xdr-read-threads", result_.threads_needed));
    const XdrCosts& costs = source_.costs;
    const double entries = entries_a_record_ * source_.replication_factor;
    const double cpu_time =
        thread_time_ + to_seconds(costs.service_read) + entries * to_seconds(costs.log_entry + costs.client_write);
    const double of_cores = per(pipeline_.host.cores, cpu_time);
    add({XdrLimit::cpu}, of_cores,
        fmt::format("{} at {} of CPU a record: that is", counted(pipeline_.host.cores, "core"),
                    format_seconds(cpu_time)),
        config_.compression_threshold > 0 ? "Compress less, or add nodes or cores:" : "Add nodes, or cores:",
        fmt::format("  {}'s host: cores: {}\n", pipeline_.name,
                    std::max<Count>(whole(aim(of_cores) * cpu_time), pipeline_.host.cores + 1)));
    add({XdrLimit::log_reader}, per(1, entries * to_seconds(costs.log_entry)),
        fmt::format("One thread reads the digest log, at {} an entry, replicas' entries included: that is",
                    format_duration(costs.log_entry)),
        "Add nodes.");
  }

  void add_reads() {
    const XdrCosts& costs = source_.costs;
    const auto slots = static_cast<double>(aerospike::most_reads_in_flight);
    const double of_slots = per(slots, to_seconds(costs.read_latency));
    add({XdrLimit::reads_in_flight}, of_slots,
        fmt::format(
            "XDR has at most 10,000 reads in flight (xdr_read_txnq_used), a fixed limit, and each takes {}: that is",
            format_duration(costs.read_latency)),
        fmt::format("Make reads take under {}, with faster storage or more service threads, or add nodes.",
                    format_seconds(slots / std::max(aim(of_slots), 1.0))));
    add({XdrLimit::storage}, costs.read_capacity.value_or(INFINITY),
        "Storage is slow, so reads queue and the threads idle; it serves", "Use faster storage, or add nodes.");
    const double service_time = to_seconds(costs.service_read) +
                                entries_a_record_ * source_.replication_factor * to_seconds(costs.client_write);
    const double of_service = per(static_cast<double>(config_.local_read_threads), service_time);
    const Count wanted = std::max(whole(aim(of_service) * service_time), config_.local_read_threads + 1);
    const bool queues = config_.has_transaction_queues();
    add({XdrLimit::service_threads}, of_service,
        fmt::format("Reads queue for {}, which clients use too, at {} a record: that is",
                    counted(config_.local_read_threads, queues ? "transaction thread" : "service thread"),
                    format_seconds(service_time)),
        "Add more of those:",
        queues ? in_conf("service", "transaction-queues", (wanted + 3) / 4) +
                     in_conf("service", "transaction-threads-per-queue", 4)
               : in_conf("service", "service-threads", wanted));
  }

  void add_caps() {
    if (config_.max_ship_throughput > 0) {
      const auto cap = static_cast<double>(config_.max_ship_throughput);
      add({XdrLimit::throughput_cap}, cap, "xdr-max-ship-throughput allows",
          "Raise it:", in_conf("xdr", "xdr-max-ship-throughput", whole(aim(cap))));
    }
    if (config_.max_ship_bandwidth > 0) {
      const double cap = source_.max_ship_bandwidth() / wire_size_;
      add({XdrLimit::bandwidth_cap}, cap,
          fmt::format("xdr-max-ship-bandwidth, taken as {}, at {} a record: that is",
                      format_rate(source_.max_ship_bandwidth()), format_bytes(wire_size_)),
          "Raise it:",
          in_conf("xdr", "xdr-max-ship-bandwidth",
                  whole(aim(cap) * wire_size_ / static_cast<double>(source_.assumptions.bandwidth_unit))));
    }
    const double sent = wire_size_ * static_cast<double>(source_.destinations.size());
    add_wire({XdrLimit::nic}, pipeline_.host.nic, sent, fmt::format("A NIC of {}", format_rate(pipeline_.host.nic)));
  }

  void add_wire(XdrHoldup stage, BytesPerSecond bandwidth, double sent, const std::string& what) {
    const double rate = bandwidth / sent;
    const auto wider = fmt::format("{} {}", it_needs(rate), format_rate(aim(rate) * sent));
    add(stage, rate,
        fmt::format("{}, at {} a record: that is", what,
                    format_bytes(sent / (stage.limit == XdrLimit::link ? nodes_ : 1))),
        wider + (compressible_ > 1 ? ", or compression:" : "."),
        compressible_ > 1 ? in_conf("xdr", "xdr-compression-threshold", compressible_ / 2) : "");
  }

  void add_destination(int number) {
    const XdrDestination& destination = source_.destinations[number];
    const Path path = path_to_site(scenario_, pipeline_, destination.site);
    const double rtt = to_seconds(path.rtt);
    if (destination.capacity) {
      const double share = *destination.capacity / nodes_;
      add({XdrLimit::destination, number}, share,
          fmt::format("{} takes {} in all{}: that is", destination.name, format_records(*destination.capacity),
                      source_.destinations.size() > 1 ? ", and every destination moves in lock step with it" : ""),
          fmt::format("{} a capacity of {}.", it_needs(share), format_records(aim(share) * nodes_)));
    }
    if (config_.max_ship_throughput == 0) {
      const double rate = per(static_cast<double>(aerospike::most_ships_in_flight), rtt);
      add({XdrLimit::ships_in_flight, number}, rate,
          fmt::format("With no cap on throughput, XDR keeps at most 50,000 records in flight, and the round trip to {} "
                      "is {}: that is",
                      destination.name, format_seconds(rtt)),
          "A cap above that rate lifts the limit:", in_conf("xdr", "xdr-max-ship-throughput", whole(aim(rate))));
    }
    const Count connections = config_.datacenter(destination.name).connections;
    Bytes window = std::min(send_window(pipeline_.host, {}), receive_window(pipeline_.host, {}));
    if (path.link != nullptr) window = std::min(window, path.link->max_window.value_or(window));
    const double each = per(static_cast<double>(window), rtt * wire_size_);
    const double of_windows = each * static_cast<double>(connections);
    add({XdrLimit::socket_window, number}, of_windows,
        fmt::format("{} with a window of {} over {}: that is", counted(connections, "connection"),
                    format_bytes(static_cast<double>(window)), format_seconds(rtt)),
        "Add connections:",
        in_conf("datacenter " + destination.name, "dc-connections",
                std::max(whole(aim(of_windows) / each), connections + 1)));
    if (path.link == nullptr) return;
    const auto sharing =
        static_cast<double>(std::ranges::count(source_.destinations, destination.site, &XdrDestination::site));
    const double sent = wire_size_ * sharing * nodes_;
    // Mathis's bound on a TCP connection that loses packets.
    const double lossy = per(1.22 * 1448, rtt * std::sqrt(path.loss) * wire_size_);
    if (lossy * static_cast<double>(connections) >= path.bandwidth / sent) {
      return add_wire({XdrLimit::link, number}, path.bandwidth, sent,
                      fmt::format("The link {} of {}", path.link->name, format_rate(path.bandwidth)));
    }
    add({XdrLimit::link, number}, lossy * static_cast<double>(connections),
        fmt::format("The link {} loses {:g}% of packets, which holds each of {} to {}: that is", path.link->name,
                    100 * path.loss, counted(connections, "connection"), format_rate(lossy * wire_size_)),
        "Mend the link, or add connections:",
        in_conf("datacenter " + destination.name, "dc-connections",
                2 * std::max(whole(xdr_headroom * result_.needed / lossy), connections)));
  }

  const Scenario& scenario_;
  const Pipeline& pipeline_;
  const XdrSource& source_;
  const aerospike::XdrConfig& config_;
  double nodes_ = 1;  // How many like the worst one would carry the whole load.
  double entries_a_record_ = 1;
  double thread_time_ = 0;
  double wire_size_ = 0;
  Bytes compressible_ = 0;  // The size of a record that would shrink, but is not compressed.
  XdrCeilings result_;
};

}  // namespace

const XdrCeiling* XdrCeilings::find(XdrHoldup stage) const {
  if (stage.limit == XdrLimit::throughput_cap || stage.limit == XdrLimit::bandwidth_cap || stage.limit == XdrLimit::nic)
    stage.destination = 0;
  const auto found = std::ranges::find(stages, stage, &XdrCeiling::stage);
  return found == stages.end() || std::isinf(found->rate) ? nullptr : &*found;
}

const XdrCeiling& XdrCeilings::lowest_but_threads() const {
  return *std::ranges::min_element(stages.begin() + 1, stages.end(), {}, &XdrCeiling::rate);
}

XdrCeilings ceilings_of(const Scenario& scenario, const Pipeline& pipeline, const XdrOutcome& outcome) {
  return Reckoner(scenario, pipeline, outcome).result();
}

std::string format_records(double a_second) {
  // Measured rates are off in their fifth digit.
  const double rate = std::min(a_second, 1e15);
  const double step = std::pow(10, std::max(0.0, std::floor(std::log10(rate + 1)) - 3));
  return format_count(std::llround(std::round(rate / step) * step)) + " records/s";
}

}  // namespace mirrorlab::explain
