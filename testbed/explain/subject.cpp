#include "testbed/explain/subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace mirrorlab::explain {
namespace {

Path path_to(const Scenario& scenario, const Pipeline& pipeline, int cluster) {
  Path path{&scenario.clusters[cluster], nullptr, scenario.sites[pipeline.site].rtt};
  for (const Link& link : scenario.links) {
    if (std::minmax(link.first_site, link.second_site) != std::minmax(pipeline.site, path.cluster->site)) continue;
    path.link = &link;
    path.rtt = link.rtt;
  }
  return path;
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
  const auto feeds_it = [this](const Load& load) {
    if (mirror == nullptr) return load.pipeline && &scenario.pipelines[*load.pipeline] == &pipeline;
    return load.cluster == mirror->from && std::ranges::any_of(mirror->routes, [&](const TopicRoute& route) {
             return route.source == load.shares.front().topic || route.source == load.shares.back().topic;
           });
  };
  // A mirror of another mirror's topics is fed by the loads further up.
  const bool fed_directly = std::ranges::any_of(scenario.loads, feeds_it);
  double records = 0;
  double payload = 0;
  double compressed = 0;
  double busiest = 0;
  for (const Load& load : scenario.loads) {
    if (fed_directly && !feeds_it(load)) continue;
    const double count = records_of(load, scenario.duration);
    const double bytes = count * static_cast<double>(load.record_size);
    records += count;
    payload += bytes;
    compressed += bytes / load.compression_ratio;
    for (const LoadShare& share : load.shares) busiest = std::max(busiest, bytes * share.share);
  }
  if (payload <= 0) return;
  record_size = payload / records;
  compression_ratio = payload / compressed;
  skew = std::max(1.0, busiest * total.partitions / payload);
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
  const std::string spelling =
      mirror != nullptr ? settings::working_spelling(mirror->config, part, key) : std::string(key);
  text_ += fmt::format("  {} = {}\n", spelling, value);
}

void Subject::set_elsewhere(std::string_view where, std::string_view line) {
  text_ += fmt::format("  {}: {}\n", where, line);
}

std::int64_t round_up(double amount) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::clamp(std::ceil(amount), 1.0, 1e15))));
}

}  // namespace mirrorlab::explain
