#include "testbed/explain/subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include "settings/formats/placement.hpp"

namespace mirrorlab::explain {
namespace {

bool is_in_force(const Fault& fault, Instant instant) {
  if (instant < fault.at) return false;
  const auto repeat =
      fault.every > Duration{} ? std::min<std::int64_t>((instant - fault.at) / fault.every, fault.times - 1) : 0;
  return instant < fault.at + repeat * fault.every + fault.lasts.value_or(forever);
}

double records_of(const Load& load, Duration duration) {
  auto records = static_cast<double>(load.backlog);
  for (auto step = load.steps.begin(); step != load.steps.end(); ++step) {
    const Instant ends = std::min(step + 1 == load.steps.end() ? never : (step + 1)->at, Instant{duration});
    records += step->records_per_second * std::max(0.0, to_seconds(ends - step->at));
  }
  return records;
}

}  // namespace

Path path_to(const Scenario& scenario, const Pipeline& pipeline, int cluster) {
  Path path = path_to_site(scenario, pipeline, scenario.clusters[cluster].site);
  path.cluster = &scenario.clusters[cluster];
  return path;
}

Path path_to_site(const Scenario& scenario, const Pipeline& pipeline, int site) {
  Path path{nullptr, nullptr, scenario.sites[pipeline.site].rtt};
  if (const Link* link = link_between(scenario, pipeline.site, site))
    path = {path.cluster, link, link->rtt, link->bandwidth, link->loss};
  for (const Fault& fault : scenario.faults) {
    const bool degrades_it =
        fault.kind == FaultKind::link_degrade && &scenario.links[fault.link.value_or(0)] == path.link;
    if (!degrades_it || !is_in_force(fault, Instant{scenario.duration - scenario.duration / 8})) continue;
    path = {path.cluster,
            path.link,
            fault.rtt.value_or(path.rtt),
            fault.bandwidth.value_or(path.bandwidth),
            fault.loss.value_or(path.loss),
            &fault};
  }
  return path;
}

Subject::Subject(const Scenario& scenario, const Pipeline& pipeline, const Outcome& outcome,
                 const std::vector<RunEvent>& events)
    : scenario(scenario),
      pipeline(pipeline),
      outcome(outcome),
      total(outcome.audit.total),
      mirror(std::get_if<MirrorSpec>(&pipeline.spec)),
      producer(mirror != nullptr ? mirror->config.producer : std::get<CdcSpec>(pipeline.spec).producer),
      core(mirror != nullptr ? mirror->config.core : std::get<CdcSpec>(pipeline.spec).core),
      source(mirror != nullptr ? path_to(scenario, pipeline, mirror->from) : Path{}),
      target(path_to(scenario, pipeline, mirror != nullptr ? mirror->to : std::get<CdcSpec>(pipeline.spec).to)),
      events_(events) {
  weigh_loads();
}

void Subject::weigh_loads() {
  const auto& listed = outcome.tasks[outcome.worst_task()].partitions;
  const std::set<std::pair<const Topic*, int>> own(listed.begin(), listed.end());
  double records = 0;
  double payload = 0;
  double compressed = 0;
  double busiest = 0;
  // A mirror of another mirror's topics has no load of its own, and is taken to be like those further up.
  for (const bool only_own : {true, false}) {
    for (const Load& load : scenario.loads) {
      if (load.cluster < 0) continue;
      const double all = records_of(load, scenario.duration);
      for (const LoadShare& share : load.shares) {
        if (only_own && !own.contains({&scenario.clusters[load.cluster].topics[share.topic], share.partition}))
          continue;
        const double bytes = all * share.share * static_cast<double>(load.record_size);
        records += all * share.share;
        payload += bytes;
        compressed += bytes / load.compression_ratio;
        busiest = std::max(busiest, bytes);
      }
    }
    if (payload <= 0) continue;
    record_size = payload / records;
    compression_ratio = payload / compressed;
    skew = std::max(1.0, busiest * (only_own ? static_cast<double>(own.size()) : total.partitions) / payload);
    return;
  }
}

const RunEvent* Subject::event(std::initializer_list<std::string_view> kinds, double from, double to,
                               std::string_view phrase) const {
  const auto concerns = [](const Path& path, std::string_view owner) {
    return (path.cluster != nullptr && path.cluster->name == owner) ||
           (path.link != nullptr && path.link->name == owner);
  };
  for (const RunEvent& event : events_) {
    if (event.at < from || event.at > to || std::ranges::find(kinds, event.kind) == kinds.end()) continue;
    if (event.message.find(phrase) == std::string::npos) continue;
    const auto owner = std::string_view(event.where).substr(0, event.where.find('/'));
    if (owner == pipeline.name || concerns(source, owner) || concerns(target, owner)) return &event;
  }
  return nullptr;
}

// Of the worst topic.
const settings::TopicConfig& Subject::target_topic() const {
  const auto& topics = outcome.audit.topics;
  const auto worst = std::ranges::max_element(topics, {}, &audit::Tally::rpo_max) - topics.begin();
  return target.cluster
      ->topics[mirror != nullptr ? mirror->routes[worst].target : std::get<CdcSpec>(pipeline.spec).topics[worst]]
      .config;
}

std::string Subject::task_name(int task) const {
  if (mirror == nullptr)
    return outcome.tasks.size() == 1 ? "the subscription" : fmt::format("subscription {}", task + 1);
  const auto worker = outcome.tasks[task].worker;
  return worker ? fmt::format("task {} on worker {}", task, *worker + 1) : fmt::format("task {}", task);
}

std::string Subject::quote(const settings::Origins& origins, std::string_view key, std::string_view value) {
  const auto origin = origins.find(key);
  return fmt::format("{} is {} ({})", key, value,
                     origin == origins.end() ? "the default" : origin->second.where.text());
}

std::string Subject::quote_producer(const ClientKey& key, std::string_view value) const {
  return quote(producer.origins, name_of(key), value);
}

void Subject::say(std::string_view paragraph) { text_.append(paragraph).append("\n"); }

void Subject::set_producer(const ClientKey& key, std::string_view value) {
  set(settings::MirrorPart::producer, name_of(key), value);
}

void Subject::set(settings::MirrorPart part, std::string_view key, std::string_view value) {
  const auto placement = mirror != nullptr ? settings::placement_of(mirror->config, part, key)
                                           : settings::Placement{.key = std::string(key)};
  if (!placement.place().empty()) return set_elsewhere(placement.place(), placement.line(value));
  text_ += fmt::format("  {}\n", placement.line(value));
}

void Subject::set_elsewhere(std::string_view where, std::string_view line) {
  text_ += fmt::format("  {}: {}\n", where, line);
}

std::int64_t round_up(double amount) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::clamp(std::ceil(amount), 1.0, 1e15))));
}

}  // namespace mirrorlab::explain
