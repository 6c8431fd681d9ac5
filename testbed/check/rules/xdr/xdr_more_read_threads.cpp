#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "settings/aerospike/wiring.hpp"
#include "settings/aerospike/xdr_config.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {
namespace {

constexpr double high_activity = 70;
constexpr double nearly = 0.9;
constexpr std::array error_counters{"xdr_ship_destination_error", "xdr_ship_source_error", "dlog_relogged"};

struct Verdict {
  std::string name;  // Of the statistic that shows it.
  std::string meaning;
  std::string fix;
  std::string_view answer = "would not help";
};
using Symptom = std::optional<Verdict>;

struct Node {
  const aerospike::Statistics& statistics;
  const XdrSetup& setup;

  [[nodiscard]] bool has(std::string_view name) const { return statistics.latest(name).has_value(); }
  [[nodiscard]] double operator[](std::string_view name) const { return statistics.latest(name).value_or(0); }
  // Between the samples, or since the start if there is only one or the node has restarted.
  [[nodiscard]] double rise(std::string_view name) const {
    const auto change = statistics.change(name);
    return change && *change >= 0 ? *change : (*this)[name];
  }
  // From the config file that is checked beside them, if there is just one.
  [[nodiscard]] double setting(std::string_view key, double otherwise) const {
    const auto lines = setup.lines(key);
    return setup.confs.size() == 1 && !lines.empty() ? static_cast<double>(lines.front()->number().value_or(0))
                                                     : otherwise;
  }
  [[nodiscard]] double activity() const {
    return has("xdr_read_active_avg_pct") || !has("xdr_read_idle_avg_pct") ? (*this)["xdr_read_active_avg_pct"]
                                                                           : 100 - (*this)["xdr_read_idle_avg_pct"];
  }
};

bool lags(const Node& node) {
  return node["xdr_timelag"] > 2 || node["dc_timelag"] > 2 || node["xdr_ship_outstanding_objects"] > 10'000;
}

Symptom not_lagging(const Node& node) {
  return Verdict{
      "xdr_timelag", "so XDR keeps up",
      node.activity() >= high_activity ? "the threads are busy, so watch it as the load grows" : "change nothing",
      "are not needed"};
}

bool is_large(const Node& node, std::string_view counter) {
  return node.rise(counter) > 0.01 * node.rise("xdr_ship_success");
}

// A lone sample counts from the node's start, so its errors may be of an old outage, unless nothing has ever shipped.
bool may_be_old(const Node& node, std::string_view counter) {
  const bool never_shipped = node.has("xdr_ship_success") && node["xdr_ship_success"] == 0;
  return !node.statistics.change(counter) && !never_shipped;
}

void note_old_errors(const Node& node, Findings& findings) {
  for (const auto* name : error_counters) {
    if (!may_be_old(node, name) || !is_large(node, name)) continue;
    return findings.note(
        {node.statistics.find(name)->where, name},
        fmt::format("{} is {:.0f} since the node started, and one sample cannot show whether writes still fail", name,
                    node[name]),
        "save a second sample into the file a minute later; if the count rises, mend the destination or the link "
        "first");
  }
}

Symptom failing(const Node& node) {
  const std::string fix = "mend the destination or the link";
  if (const auto* state = node.statistics.find("dc_state"); state != nullptr && state->value == "CLUSTER_DOWN") {
    return Verdict{"dc_state", "so a destination is unreachable", fix};
  }
  for (const auto* name : error_counters) {
    if (may_be_old(node, name)) continue;
    const bool rising = lags(node) && node.statistics.change(name) > 0;
    if (rising || is_large(node, name)) return Verdict{name, "so writes fail and are sent again", fix};
  }
  return std::nullopt;
}

Symptom throttled(const Node& node) {
  const std::string mend = "mend the slowest destination or its link";
  const double cap = node.setting("xdr-max-ship-throughput", 0);
  const double destinations = node.setup.confs.size() == 1
                                  ? static_cast<double>(aerospike::datacenters_in_use(node.setup.confs.front()).size())
                                  : 1;
  if (cap > 0 && node["xdr_throughput"] >= nearly * cap * std::max(destinations, 1.0))
    return Verdict{"xdr_throughput", "which is at its cap", "raise xdr-max-ship-throughput"};
  if (node["dc_ship_idle_avg_pct"] > 0)
    return Verdict{"dc_ship_idle_avg_pct", "so XDR throttles itself",
                   "raise xdr-max-ship-throughput if it is set, or " + mend};
  for (const auto* name : {"xdr_ship_inflight_objects", "dc_ship_inflight_objects"}) {
    if (cap == 0 && node[name] >= nearly * aerospike::most_ships_in_flight)
      return Verdict{name, "near the limit of 50,000 a destination", mend};
  }
  for (const auto* name : {"xdr_ship_latency_avg", "dc_ship_latency_avg"}) {
    if (node[name] > node.setting("xdr-write-timeout", 10'000) / 4)
      return Verdict{name, "over a quarter of xdr-write-timeout, so XDR throttles itself", mend};
  }
  return std::nullopt;
}

Symptom out_of_slots(const Node& node) {
  const bool full = node["xdr_read_txnq_used"] >= nearly * aerospike::most_reads_in_flight;
  if (!full && node["xdr_read_txnq_used_pct"] < nearly * 100) return std::nullopt;
  return Verdict{
      full ? "xdr_read_txnq_used" : "xdr_read_txnq_used_pct", "at the fixed limit of 10,000 reads in flight",
      "make reads faster, with faster storage or more service-threads (transaction queues before 4.7), or add nodes"};
}

Symptom hot_keys(const Node& node) {
  const double entries = node.rise(node.has("dlog_processed_main") ? "dlog_processed_main" : "dlog_logged");
  if (entries == 0 || node.rise("xdr_hotkey_skip") < 0.8 * entries || node.activity() >= high_activity)
    return std::nullopt;
  return Verdict{"xdr_hotkey_skip", "so most entries are of hot keys, and one key uses one thread",
                 "spread the hottest keys over several"};
}

Symptom slow_disk(const Node& node) {
  const bool quick_reads = node.has("xdr_read_latency_avg") && node["xdr_read_latency_avg"] <= 2;
  if (node["xdr_read_reqq_used_pct"] < 80 || quick_reads || node.activity() >= high_activity) return std::nullopt;
  return Verdict{"xdr_read_reqq_used_pct", "yet the threads are not busy, so they wait for a slow disk",
                 "use faster storage, or add nodes"};
}

// No statistic gives the number of cores.
Symptom by_activity(const Node& node) {
  const std::string name = node.has("xdr_read_active_avg_pct") ? "xdr_read_active_avg_pct" : "xdr_read_idle_avg_pct";
  if (!node.has(name)) return std::nullopt;
  if (node.activity() < high_activity)
    return Verdict{name, "so the threads have time to spare",
                   "keep xdr-read-threads as it is, and save two samples with those of dc/NAME to look further"};
  const auto in_use = node.has("system_total_cpu_pct")
                          ? fmt::format(", and {:.1f} cores are in use", node["system_total_cpu_pct"] / 100)
                          : "";
  return Verdict{
      name, "so the threads are busy" + in_use,
      "raise xdr-read-threads in steps and measure again; if every core is busy, add CPU or compress less instead",
      "would help if cores are spare"};
}

}  // namespace

extern const Rule xdr_more_read_threads{
    .code = "XDR101",
    .summary = "whether more read threads would cut the lag",
    .why =
        "Reads the saved output of `asinfo -v statistics/xdr`, and of `dc/NAME` if that is in the file too. Two "
        "answers in one file show which counters rise; with one, errors may be old, and get only a note unless nothing "
        "has ever shipped. The first of these decides: ship errors or a link down; "
        "throttling; 9,000 reads in flight; hot keys; full request queues with idle threads; and last the threads' "
        "activity, where 70% counts as high. Aerospike gives no figure for any of these thresholds. A node that "
        "lags or fails to ship gets a warning, and any other a note.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Statistics& statistics : setup.xdr.statistics) {
        if (statistics.are_of_new_xdr()) continue;
        const Node node{statistics, setup.xdr};
        note_old_errors(node, findings);
        auto verdict = failing(node);
        const bool troubled = verdict || lags(node);
        if (!troubled && node.has("xdr_timelag")) verdict = not_lagging(node);
        for (const auto symptom : {throttled, out_of_slots, hot_keys, slow_disk, by_activity}) {
          if (!verdict) verdict = symptom(node);
        }
        if (!verdict) {
          findings.note({{statistics.file}},
                        "without xdr_read_active_avg_pct, it cannot be told whether more read threads would help",
                        "save the whole output of asinfo -v statistics/xdr");
          continue;
        }
        findings.add(troubled ? Severity::warning : Severity::note,
                     {statistics.find(verdict->name)->where, verdict->name},
                     fmt::format("more read threads {}: {} is {:.20}, {}", verdict->answer, verdict->name,
                                 statistics.find(verdict->name)->value, verdict->meaning),
                     verdict->fix);
      }
    }};

}  // namespace mirrorlab::check
