#include "testbed/lab/tail.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "experiment/groups_topic.hpp"
#include "testbed/lab/change_log.hpp"

namespace mirrorlab::lab {
namespace {

constexpr Duration read_back_patience = 10s;  // Without a single record.

}  // namespace

Tail::Tail(const Bench& bench, const Layout& layout, const std::deque<LiveCluster>& clusters, Ledger& ledger)
    : bench_(bench), layout_(layout), clusters_(clusters), ledger_(ledger) {
  for (int cluster = 0; cluster < std::ssize(clusters); ++cluster) {
    const auto& topics = clusters[cluster].spec().topics;
    std::set<std::string> names;  // Two mirrors can share their topic for offsets.
    for (int topic = 0; topic < std::ssize(topics); ++topic) {
      if (!names.insert(topics[topic].name).second || is_groups_topic(topics[topic])) continue;
      for (Place place{cluster, topic}; place.partition < std::ssize(topics[topic].assignment); ++place.partition) {
        if (topics[topic].internal || layout.is_target(layout.key_of(place))) places_[cluster].push_back(place);
      }
    }
  }
  for (const auto& [cluster, places] : places_) readers_.emplace_back(clusters[cluster], places);
}

bool Tail::is_ready() const { return std::ranges::all_of(readers_, &LogReader::reached_all_ends); }

void Tail::poll() {
  for (LogReader& reader : readers_) {
    reader.poll([&](const LogReader::Record& record) {
      const auto sighting = take(record);
      if (!sighting) return;
      ledger_.add(layout_.key_of(record.place), *sighting);
      last_arrival_ = sighting->at;
    });
  }
}

std::optional<Sighting> Tail::take(const LogReader::Record& record) {
  if (bench_.scenario.clusters[record.place.cluster].topics[record.place.topic].internal) {
    take_commit(record);
    return std::nullopt;
  }
  const auto label = label_of(record.value);
  if (!label || label->stream < 0 || label->stream >= layout_.keys() || label->sequence < 0) return std::nullopt;
  return Sighting{bench_.journal.now(), record.offset, *label, std::ssize(record.value)};
}

// The key is [connector, {"cluster", "topic", "partition"}], and the value has the last offset that was copied.
void Tail::take_commit(const LogReader::Record& record) {
  try {
    const auto key = nlohmann::json::parse(record.key);
    if (key.at(0) != "MirrorSourceConnector") return;
    const auto& source = key.at(1);
    commits_[{record.place.cluster, source.at("cluster").get<std::string>(), source.at("topic").get<std::string>(),
              source.at("partition").get<int>()}] = nlohmann::json::parse(record.value).at("offset").get<Offset>() + 1;
  } catch (const nlohmann::json::exception&) {
    // It is no position of a copied partition.
  }
}

Offset Tail::committed(int pipeline, const audit::LanePlan& lane) const {
  const auto* mirror = std::get_if<MirrorSpec>(&bench_.scenario.pipelines[pipeline].spec);
  if (mirror == nullptr) return read_bookmark(bookmark_of(bench_.sandbox.folder(), pipeline, lane.task));
  const auto commit =
      commits_.find({mirror->to, mirror->config.topics.source_alias, layout_.plans()[pipeline].topics[lane.topic],
                     layout_.place_of(lane.source).partition});
  return commit == commits_.end() ? 0 : commit->second;
}

void Tail::read_back() {
  poll();
  readers_.clear();
  for (const auto& entry : places_) read_back(entry.first);
}

void Tail::read_back(int cluster) {
  const std::vector<Place>& places = places_.at(cluster);
  std::map<PartitionKey, std::vector<Sighting>> found;
  LogReader reader(clusters_[cluster], places);
  const auto note = [&](const LogReader::Record& record) {
    if (const auto sighting = take(record)) found[layout_.key_of(record.place)].push_back(*sighting);
  };
  const auto moves_on = [&] { return reader.poll(note) > 0 || reader.reached_all_ends(); };
  while (!reader.reached_all_ends() && wait_until(moves_on, read_back_patience)) {
  }

  std::vector<Place> emptied;
  for (const Place& place : places) {
    const PartitionKey key = layout_.key_of(place);
    if (reader.reached_end(place) && found[key].empty() && !ledger_.log(key).empty()) emptied.push_back(place);
  }
  auto starts = log_starts(clusters_[cluster], layout_, emptied);
  Count unread = 0;
  Count gone = 0;
  for (const Place& place : places) {
    const PartitionKey key = layout_.key_of(place);
    if (!layout_.is_target(key)) continue;
    if (reader.reached_end(place)) {
      const Offset start = found[key].empty() ? starts[key] : found[key].front().offset;
      gone += ledger_.settle(key, start, std::move(found[key]));
    } else {
      ++unread;
    }
  }
  const std::string& name = clusters_[cluster].spec().name;
  if (gone > 0)
    bench_.journal.warn(
        fmt::format("'{}' no longer held {} that the tail had seen there", name, counted(gone, "record")));
  if (unread > 0) {
    bench_.journal.warn(fmt::format("{} of '{}' could not be read at the end, and count as the tail last saw them",
                                    counted(unread, "partition"), name));
  }
}

std::vector<audit::Outstanding> Tail::outstanding(int pipeline) const {
  const auto& lanes = layout_.plans()[pipeline].lanes;
  std::map<PartitionKey, Offset> starts;
  if (const auto* mirror = std::get_if<MirrorSpec>(&bench_.scenario.pipelines[pipeline].spec)) {
    std::vector<Place> incomplete;
    for (const audit::LanePlan& lane : lanes) {
      const auto arrived = [&](const Sighting& one) { return ledger_.holds(lane.target, one.label); };
      if (!std::ranges::all_of(ledger_.log(lane.source), arrived)) incomplete.push_back(layout_.place_of(lane.source));
    }
    starts = log_starts(clusters_[mirror->from], layout_, incomplete);
  }
  std::vector<audit::Outstanding> outstanding;
  for (int index = 0; index < std::ssize(lanes); ++index) {
    const audit::LanePlan& lane = lanes[index];
    const Offset from = std::max(committed(pipeline, lane), starts[lane.source]);
    for (const Sighting& one : ledger_.log(lane.source)) {
      if (one.offset >= from && !ledger_.holds(lane.target, one.label))
        outstanding.push_back({index, {one.label.stream, one.label.sequence, 1}});
    }
  }
  return outstanding;
}

}  // namespace mirrorlab::lab
