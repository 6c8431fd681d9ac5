#include <fmt/core.h>

#include <cmath>

#include "base/format.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/names.hpp"
#include "experiment/reader/spread.hpp"
#include "experiment/reader/topics.hpp"
#include "experiment/reader/xdr.hpp"

namespace mirrorlab::reader {
namespace {

constexpr Duration oldest_backlog = 3650 * 24h;

double with_load_factor(const Reading& reading, double records_per_second, Bytes record_size, const Location& where) {
  const double rate = records_per_second * reading.load_factor;
  const double bytes = rate * static_cast<double>(record_size);
  if (bytes > limits::load_rate) {
    throw InputError(where, fmt::format("this load comes to {}", format_rate(bytes)),
                     fmt::format("keep it within {}", format_rate(limits::load_rate)));
  }
  return rate;
}

double rate_of(const Reading& reading, const Node& node, Bytes record_size) {
  return with_load_factor(reading, parsed(node, parse_load_rate).records(record_size), record_size, node.where);
}

std::vector<RateStep> read_steps(Reading& reading, const Section& load, Bytes record_size) {
  std::vector<RateStep> steps;
  const auto* rate = load.find("rate");
  if (rate != nullptr) steps.push_back({Instant{}, rate_of(reading, *rate, record_size)});
  const auto* list = load.find("steps");
  for (const auto* item : list != nullptr ? items_of(*list) : std::vector<const Node*>{}) {
    const Section step(*item, "a step", {"at", "rate"});
    const auto& at = step.require("at", "30 s");
    const Instant start{duration_of(at)};
    if (rate != nullptr && start == Instant{}) {
      blame(at, rate).refuse("`rate` and a step at time 0 both set the first rate", "keep one of them");
    }
    if (!steps.empty() && start <= steps.back().at) {
      at.refuse(fmt::format("the step at {} is not later than the one before it", at.text), "list them in time order");
    }
    if (start >= Instant{reading.scenario.duration}) {
      reading.warn(at.where, fmt::format("the step at {} has no effect, since loads stop at `duration`", at.text),
                   "move it earlier, or raise `duration`");
    }
    steps.push_back({start, rate_of(reading, step.require("rate", "2 MB/s"), record_size)});
  }
  if (steps.empty() && load.find("backlog") == nullptr) load.refuse_missing("rate", "2 MB/s");
  if (steps.empty() || steps.front().at > Instant{}) steps.insert(steps.begin(), RateStep{});
  return steps;
}

void read_backlog(Reading& reading, const Section& section, Load& load) {
  const auto* backlog = section.find("backlog");
  const auto* age = section.find("backlog_age");
  if (age != nullptr) load.backlog_age = duration_of(*age);
  if (backlog == nullptr) {
    if (age != nullptr) reading.warn(age->where, "`backlog_age` has no effect without `backlog`", "add a backlog");
    return;
  }
  const double records = parsed(*backlog, parse_volume).records(load.record_size) * reading.load_factor;
  if (records * static_cast<double>(load.record_size) > limits::backlog_bytes) {
    backlog->refuse("this backlog is too large", fmt::format("keep it within {}", format_bytes(limits::backlog_bytes)));
  }
  load.backlog = std::llround(records);
  const double rate = load.steps.front().records_per_second;
  if (age == nullptr && rate > 0) load.backlog_age = std::min(from_seconds(records / rate), oldest_backlog);
}

// Empty for an xdr pipeline, which has no topics.
std::optional<TopicSet> read_destination(const Reading& reading, const Node& into, Load& load) {
  const auto name = text_of(into);
  if (name.find('/') != std::string::npos) return lookup_topics(reading, into);
  Words captures;
  for (const auto& pipeline : reading.scenario.pipelines) {
    const auto* cdc = std::get_if<CdcSpec>(&pipeline.spec);
    if (cdc == nullptr && !std::holds_alternative<XdrSpec>(pipeline.spec)) continue;
    if (pipeline.name == name) {
      load.pipeline = index_of(reading.scenario.pipelines, name);
      if (cdc == nullptr) return std::nullopt;
      return TopicSet{cdc->to, cdc->topics};
    }
    captures.push_back(pipeline.name);
  }
  into.refuse(fmt::format("into: '{}' is neither a cluster's topic nor a cdc or xdr pipeline", name),
              suggest(name, captures, "write cluster/topic, or the name of a cdc or xdr pipeline"));
}

void add_load(Reading& reading, Load load, const Location& size_stated_at) {
  check_record_fits(reading, load, load.record_size, size_stated_at);
  reading.shares += load.shares.size();
  if (reading.shares > limits::shares) {
    throw InputError(size_stated_at,
                     fmt::format("the loads write to over {} partitions between them", format_count(limits::shares)),
                     "merge loads that write to the same topics");
  }
  reading.scenario.loads.push_back(std::move(load));
}

void read_load(Reading& reading, const Node& node) {
  const Section section(node, fmt::format("load '{}'", node.key),
                        {"into", "rate", "record_size", "steps", "backlog", "backlog_age", "skew", "weights", "keys",
                         "arrivals", "compression_ratio"});
  Load load{.name = node.key};
  if (const auto destination = read_destination(reading, section.require("into", "cluster/topic"), load)) {
    load.cluster = destination->cluster;
    load.shares = read_shares(section, reading.scenario.clusters[load.cluster], destination->topics);
  } else {
    read_keys(reading, section, load);
  }
  const auto& size = section.require("record_size", "1 kB");
  load.record_size = record_size_of(size);
  load.steps = read_steps(reading, section, load.record_size);
  read_backlog(reading, section, load);
  if (const auto* value = section.find("arrivals")) load.poisson = word_of(*value, {"even", "poisson"}) == "poisson";
  if (const auto* value = section.find("compression_ratio")) {
    load.compression_ratio = compression_ratio_of(*value);
    reading.compression_stated = true;
  }
  add_load(reading, std::move(load), size.where);
}

// One load from rows that share a topic, a record size and a compression ratio.
void add_table_load(Reading& reading, int cluster, std::string name, const std::vector<const TableRow*>& rows) {
  const auto& first = *rows.front();
  const int topic = reading.clusters[cluster].topic_index.at(first.topic);
  const auto partitions = static_cast<int>(reading.scenario.clusters[cluster].topics[topic].assignment.size());
  double rate = 0;
  for (const auto* row : rows) rate += row->records_per_second;
  Load load{.name = std::move(name),
            .cluster = cluster,
            .steps = {{Instant{}, with_load_factor(reading, rate, first.record_size, first.where)}},
            .record_size = first.record_size,
            .compression_ratio = first.compression_ratio.value_or(1)};
  if (first.compression_ratio) reading.compression_stated = true;
  for (const auto* row : rows) {
    if (!row->partition) {
      for (int each = 0; each < partitions; ++each) load.shares.push_back({topic, each, ratio(1, partitions)});
    } else if (*row->partition < partitions) {
      load.shares.push_back({topic, *row->partition, row->records_per_second / rate});
    } else {
      throw InputError(row->where,
                       fmt::format("the scenario gives '{}' only {}", row->topic, counted(partitions, "partition")),
                       "remove this row, or the topic's `partitions` there");
    }
  }
  add_load(reading, std::move(load), first.where);
}

void add_table_loads(Reading& reading, int cluster) {
  const auto& notes = reading.clusters[cluster];
  std::map<int, std::vector<const TableRow*>> by_topic;
  for (const auto& row : notes.table) {
    if (row.records_per_second > 0) by_topic[notes.topic_index.at(row.topic)].push_back(&row);
  }
  for (const auto& entry : by_topic) {
    const auto& rows = entry.second;
    const auto name = fmt::format("{}/{}", reading.scenario.clusters[cluster].name, rows.front()->topic);
    const bool alike = std::ranges::all_of(rows, [&](const TableRow* row) {
      return row->record_size == rows.front()->record_size && row->compression_ratio == rows.front()->compression_ratio;
    });
    if (alike) {
      add_table_load(reading, cluster, name, rows);
      continue;
    }
    for (const auto* row : rows) {
      add_table_load(reading, cluster, fmt::format("{}/{}", name, row->partition.value_or(0)), {row});
    }
  }
}

}  // namespace

void check_record_fits(const Reading& reading, const Load& load, Bytes size, const Location& where) {
  if (load.pipeline) return;  // Its producer finds that out for itself.
  const auto& cluster = reading.scenario.clusters[load.cluster];
  for (const auto& share : load.shares) {
    const auto& topic = cluster.topics[share.topic];
    if (size <= topic.config.max_message_bytes) continue;
    throw InputError(
        where,
        fmt::format("{}/{} would refuse a record of {} bytes, since its max.message.bytes is {}", cluster.name,
                    topic.name, format_count(size), format_count(topic.config.max_message_bytes)),
        "raise max.message.bytes in the topic's `config`, or make the record smaller");
  }
}

void read_loads(Reading& reading) {
  for (const auto* node : things_in(reading.root, "loads")) read_load(reading, *node);
  for (int cluster = 0; cluster < std::ssize(reading.clusters); ++cluster) add_table_loads(reading, cluster);
}

}  // namespace mirrorlab::reader
