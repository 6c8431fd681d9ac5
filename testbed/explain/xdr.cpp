// Why an xdr pipeline ended as it did, and whether more read threads would help.
#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "testbed/explain/xdr_ceilings.hpp"

namespace mirrorlab::explain {
namespace {

constexpr double worthwhile_gain = 1.05;
constexpr double little_headroom = 0.8;
constexpr double notable_rpo = 2;    // Seconds.
constexpr double notable_stint = 1;  // Seconds.
constexpr double nearly_reached = 0.7;

// Records a second while that stage held up the worst node, if it did so for long enough to tell.
std::optional<double> pace_under(const XdrOutcome& outcome, XdrHoldup holdup) {
  const auto& stints = outcome.nodes[outcome.worst_node()].stints;
  const auto found = stints.find(holdup);
  if (found == stints.end() || found->second.seconds < notable_stint) return std::nullopt;
  return static_cast<double>(found->second.shipped) / found->second.seconds;
}

bool had_downtime(const XdrOutcome& outcome) { return outcome.was_down || outcome.sum(&XdrCounters::restarts) > 0; }

// Whether it carries its load, so that any lag is left from an outage, a replay or a backlog.
bool has_room(const XdrOutcome& outcome, const XdrCeilings& ceilings) {
  if (outcome.keeps_up()) return true;
  if (std::min(ceilings.of_threads().rate, ceilings.lowest_but_threads().rate) <= ceilings.needed) return false;
  if (outcome.keeps_up_while_up()) return true;
  if (ceilings.find(outcome.main_holdup()) == nullptr) return false;
  const auto pace = pace_under(outcome, outcome.main_holdup());
  return pace ? *pace > ceilings.needed : had_downtime(outcome);
}

bool threads_are_lowest(const XdrCeilings& ceilings) {
  return ceilings.lowest_but_threads().rate > worthwhile_gain * ceilings.of_threads().rate;
}

// The ceiling that a backlog was worked off at, or null. A stage that a fault slowed never reached its ceiling.
const XdrCeiling* limit_on_catching_up(const XdrOutcome& outcome, const XdrCeilings& ceilings) {
  if (outcome.common.audit.total.rpo_max < notable_rpo) return nullptr;
  const XdrCeiling* limit = nullptr;
  double longest = 0;
  for (const auto& [holdup, stint] : outcome.nodes[outcome.worst_node()].stints) {
    const XdrCeiling* ceiling = ceilings.find(holdup);
    const auto pace = pace_under(outcome, holdup);
    if (ceiling == nullptr || !pace || stint.seconds <= longest) continue;
    if (holdup.limit != XdrLimit::read_threads && *pace < nearly_reached * ceiling->rate) continue;
    limit = ceiling;
    longest = stint.seconds;
  }
  return limit == &ceilings.of_threads() && !threads_are_lowest(ceilings) ? &ceilings.lowest_but_threads() : limit;
}

bool threads_help(const XdrOutcome& outcome, const XdrCeilings& ceilings) {
  if (has_room(outcome, ceilings)) return limit_on_catching_up(outcome, ceilings) == &ceilings.of_threads();
  return outcome.main_holdup().limit == XdrLimit::read_threads && threads_are_lowest(ceilings);
}

class Story {
 public:
  Story(const Scenario& scenario, const Pipeline& pipeline, const XdrOutcome& outcome,
        const std::vector<RunEvent>& events)
      : pipeline_(pipeline),
        source_(*std::get<XdrSpec>(pipeline.spec).source),
        outcome_(outcome),
        total_(outcome.common.audit.total),
        node_(outcome.nodes[outcome.worst_node()]),
        events_(events),
        ceilings_(ceilings_of(scenario, pipeline, outcome)) {}

  std::string tell() && {
    if (const auto& reason = source_.config.switched_off) {
      say(fmt::format("{}. More read threads would not help.", reason->text()));
    } else {
      tell_loss();
      tell_refusals();
      if (outcome_.keeps_up()) {
        tell_of_keeping_up();
      } else if (has_room(outcome_, ceilings_)) {
        tell_of_recovering();
      } else {
        tell_of_falling_behind();
        tell_of_log();
      }
      tell_duplicates();
    }
    say("This model is not validated against a real XDR. Its costs are assumed unless the scenario states them.");
    return std::move(text_);
  }

 private:
  void say(const std::string& paragraph) { text_ += paragraph + "\n"; }
  void advise(const std::string& opening, const XdrCeiling& ceiling) {
    say(fmt::format("{} {} {}", opening, ceiling.reason, ceiling.remedy));
    text_ += ceiling.setting;
  }

  // " from 30 s", or nothing.
  [[nodiscard]] std::string since(std::string_view kind) const {
    const auto event = std::ranges::find_if(events_, [&](const RunEvent& each) {
      return each.kind == kind && split(each.where, '/').front() == pipeline_.name;
    });
    return event == events_.end() ? "" : " from " + format_seconds(event->at);
  }
  [[nodiscard]] std::string activity() const { return fmt::format("{:.0f}% of the time", 100 * node_.active_share); }
  [[nodiscard]] std::string node_name() const {
    return pipeline_.workers > 1 ? fmt::format("Node {}", outcome_.worst_node() + 1) : "The node";
  }

  void tell_loss() {
    if (total_.lost == 0) return;
    const auto lost = counted(total_.lost, "write") + " will never arrive.";
    const Count overwritten = outcome_.sum(&XdrCounters::overwritten);
    const Count dropped = outcome_.sum(&XdrCounters::queue_overflows);
    if (overwritten > 0) {
      say(fmt::format(
          "{} The digest log holds {} entries ({} at an assumed {} each), replicas' included, and overwrote {}{} "
          "(dlog_overwritten_error). Enlarge it in xdr-digestlog-path, or stop clients' writes before it is full:",
          lost, format_count(source_.digestlog_entries()),
          format_bytes(static_cast<double>(source_.config.digestlog_size)),
          format_bytes(static_cast<double>(source_.assumptions.digestlog_entry)), format_count(overwritten),
          since("log_overwritten")));
      text_ += fmt::format("  aerospike.conf, in xdr: xdr-min-digestlog-free-pct {}\n",
                           std::min<Count>(source_.config.min_digestlog_free_pct + 10, 100));
    }
    if (dropped > 0) {
      say(
          fmt::format("{}The digest log's disk fell 1,000,000 entries behind, so {} were dropped{} "
                      "(xdr_queue_overflow_error). Put the log on a faster disk of its own.",
                      overwritten > 0 ? "" : lost + " ", format_count(dropped), since("queue_overflow")));
    }
    if (overwritten > 0 || dropped > 0) return;
    say(fmt::format("{} A node went before it had shipped them, and {}.", lost,
                    source_.replication_factor == 1 ? "with a replication factor of 1 no other had logged them"
                                                    : "no replica that had logged them shipped for it"));
  }

  void tell_refusals() {
    if (outcome_.unwritten == 0) return;
    const bool stopped =
        std::ranges::any_of(events_, [](const RunEvent& event) { return event.message.starts_with("stop_writes"); });
    say(fmt::format("Clients were refused {}{}, since {}.", counted(outcome_.unwritten, "write"),
                    since("writes_refused"),
                    stopped ? fmt::format("under {}% of the digest log was free (xdr-min-digestlog-free-pct)",
                                          source_.config.min_digestlog_free_pct)
                            : "no node was up"));
  }

  void tell_of_keeping_up() {
    if (threads_help(outcome_, ceilings_)) {
      say("It keeps up, but more read threads would clear a backlog sooner.");
      return tell_of_backlog();
    }
    say(fmt::format(
        "It keeps up, and its {} active {}. {}",
        counted(source_.config.read_threads, "read thread") + (source_.config.read_threads == 1 ? " is" : " are"),
        activity(),
        node_.active_share > little_headroom
            ? "More would not cut its steady lag, but there is little room to catch up or to grow."
            : "More would not cut its steady lag."));
    tell_of_backlog();
  }

  void tell_of_recovering() {
    const bool replays = outcome_.sum(&XdrCounters::restarts) > 0;
    const auto state = outcome_.keeps_up_while_up()
                           ? std::string("No stage is short of its load: the cause is that no node was up")
                           : fmt::format("It has room for its load, and is working off {}",
                                         replays ? "the replay that follows a restart" : "a backlog");
    say(fmt::format("{}. More read threads would {}.", state,
                    threads_help(outcome_, ceilings_) ? "clear a backlog or a replay sooner" : "not help"));
    tell_of_backlog();
  }

  void tell_of_backlog() {
    if (total_.rpo_max < notable_rpo) return;
    const XdrHoldup holdup = outcome_.main_holdup();
    const XdrCeiling* ceiling = ceilings_.find(holdup);
    const XdrCeiling* limit = limit_on_catching_up(outcome_, ceilings_);
    auto wait = fmt::format("At {} the oldest write had waited {}.", format_seconds(total_.rpo_max_at),
                            format_seconds(total_.rpo_max));
    if (ceiling == nullptr || ceiling != limit)
      wait += " This held records up the most: " + (ceiling != nullptr ? ceiling->reason : describe(holdup));
    say(wait);
    if (limit == nullptr) return;
    advise(fmt::format("{} has {} to ship, which leaves {} to work off a backlog.", node_name(),
                       format_records(ceilings_.needed), format_records(std::max(0.0, limit->rate - ceilings_.needed))),
           *limit);
  }

  void tell_of_falling_behind() {
    const XdrHoldup holdup = outcome_.main_holdup();
    const XdrCeiling& threads = ceilings_.of_threads();
    const XdrCeiling& next = ceilings_.lowest_but_threads();
    const auto state = fmt::format("{} has {} to ship, and its read threads are active {}.", node_name(),
                                   format_records(ceilings_.needed), activity());
    if (threads_help(outcome_, ceilings_)) {
      const bool enough = next.rate >= ceilings_.needed;
      advise(fmt::format("More read threads would help{}. {}", enough ? "" : ", but not enough", state), threads);
      if (!enough) advise("The next limit is below the load too.", next);
      return;
    }
    const auto opening = "More read threads would not help. " + state;
    const XdrCeiling* ceiling = holdup.limit == XdrLimit::read_threads ? &next : ceilings_.find(holdup);
    if (ceiling != nullptr && ceiling->rate > worthwhile_gain * ceilings_.needed) {
      say(
          fmt::format("{} Records waited the most at a stage that has room for that load, unless a fault slows it or "
                      "the load comes unevenly: {}",
                      opening, ceiling->reason));
    } else if (ceiling != nullptr) {
      advise(opening, *ceiling);
    } else {
      say(opening + " " + describe(holdup));
    }
    if (ceiling != nullptr && ceiling != &next && next.rate < ceilings_.needed)
      advise("Another limit is below the load too.", next);
    if (threads.rate < ceilings_.needed && holdup.limit != XdrLimit::hot_key)
      advise("Once that is lifted, the threads are short as well.", threads);
  }

  // What no rate describes.
  [[nodiscard]] std::string describe(XdrHoldup holdup) const {
    const std::string& name = source_.destinations[holdup.destination].name;
    if (outcome_.waits_in_cache())
      return fmt::format("A key ships at most once in {}. Lower xdr-hotkey-time-ms.",
                         format_duration(source_.config.hotkey_time));
    switch (holdup.limit) {
      case XdrLimit::node_down: return "A node was down, and its writes waited for it or for a replica.";
      case XdrLimit::suspended: return "Shipping is suspended: set xdr-shipping-enabled true.";
      case XdrLimit::log_disk: return "Entries waited for the digest log's disk, which is too slow.";
      case XdrLimit::hot_key:
        return "A key always goes to the same thread, and one thread's full queue stalls the log's reader for all. "
               "Spread the hottest key over several.";
      case XdrLimit::ship_latency:
        return fmt::format(
            "Writes to {} took over {}, a quarter of xdr-write-timeout, so XDR throttled every destination; by how "
            "much is assumed. Cut the latency, or raise the timeout to over four times it.",
            name, format_duration(source_.throttling_latency()));
      case XdrLimit::unreachable:
        return fmt::format("Writes to {} failed or went unanswered. {}", name,
                           source_.destinations.size() > 1
                               ? "All destinations wait until it is marked down after 30 s, and it is caught up from "
                                 "the digest log once it is back."
                               : "A sole destination is never marked down, so XDR retries until it is back.");
      default: return "The writes were on their way to a destination.";
    }
  }

  void tell_of_log() {
    if (node_.log_is_steady) return;
    if (total_.lag_is_steady && node_.counters.hotkey_skips > 0) {
      say("Keys repeat and a read finds the newest version, so the lag of writes levels off. The digest log and "
          "xdr_timelag still grow.");
    }
    const auto capacity = static_cast<double>(source_.digestlog_entries());
    const Count reserve = source_.config.min_digestlog_free_pct;
    const double left = capacity * (1 - ratio(reserve, 100)) - static_cast<double>(node_.log_needed);
    if (left <= 0) return;
    say(fmt::format("The digest log holds {} entries and gains {} a second, so {} after the loads' end it would {}.",
                    format_count(source_.digestlog_entries()), format_count(std::llround(node_.log_growth)),
                    format_seconds(left / node_.log_growth),
                    reserve > 0 ? "stop clients' writes" : "overwrite what is unshipped"));
  }

  void tell_duplicates() {
    std::vector<std::string> causes;
    if (outcome_.sum(&XdrCounters::restarts) > 0)
      causes.emplace_back("a node that restarts replays the last 5 minutes of its log");
    if (outcome_.sum(&XdrCounters::relogged) > 0)
      causes.emplace_back("a write that fails at one destination is sent again to all");
    if (outcome_.sum(&XdrCounters::processed_link_down) > 0)
      causes.emplace_back("a window shipper covers the whole span of an outage");
    if (outcome_.sum(&XdrCounters::processed_replica) > 0)
      causes.emplace_back("survivors ship all that follows a failed node's last ship time");
    if (outcome_.sum(&XdrCounters::hotkey_skips) > 0 || causes.empty())
      causes.emplace_back("each entry of a key ships its current version, which an earlier entry may have shipped");
    if (total_.duplicated > 0) {
      say(
          fmt::format("Destinations got {} that they had already: {}. A whole record replaces its copy, so that costs "
                      "only bandwidth.",
                      counted(total_.duplicated, "record"), join(causes, "; ")));
    }
    if (total_.reordered > 0) {
      say(
          fmt::format("{} arrived after a newer version of the same key, over another connection, and replaced it. The "
                      "destination is stale until the key ships again.",
                      counted(total_.reordered, "record")));
    }
  }

  const Pipeline& pipeline_;
  const XdrSource& source_;
  const XdrOutcome& outcome_;
  const audit::Tally& total_;
  const XdrNodeOutcome& node_;
  const std::vector<RunEvent>& events_;
  XdrCeilings ceilings_;
  std::string text_;
};

bool had_load(const XdrOutcome& outcome) { return outcome.common.audit.total.produced + outcome.unwritten > 0; }

}  // namespace

Cause xdr_bottleneck(const Scenario& scenario, const Pipeline& pipeline, const XdrOutcome& outcome) {
  const bool recovers = !outcome.keeps_up() && !outcome.sheds_load && had_downtime(outcome) &&
                        has_room(outcome, ceilings_of(scenario, pipeline, outcome));
  return recovers ? Cause::failure : outcome.bottleneck();
}

bool more_threads_help(const Scenario& scenario, const Pipeline& pipeline, const XdrOutcome& outcome) {
  return had_load(outcome) && threads_help(outcome, ceilings_of(scenario, pipeline, outcome));
}

std::string explain_xdr(const Scenario& scenario, const Pipeline& pipeline, const XdrOutcome& outcome,
                        const std::vector<RunEvent>& events) {
  if (!had_load(outcome)) return "No record reached its source, so this run says nothing about it.\n";
  return Story(scenario, pipeline, outcome, events).tell();
}

}  // namespace mirrorlab::explain
