#include <fmt/core.h>

#include "base/text.hpp"
#include "experiment/reader/topics.hpp"
#include "replicator/core/topics.hpp"

namespace mirrorlab::reader {
namespace {

using core::Selection;

std::string why_skipped(Selection selection, const core::TopicRules& rules) {
  switch (selection) {
    case Selection::not_included: return fmt::format("not matched by its filter topics={}", join(rules.include, ","));
    case Selection::excluded: return fmt::format("matched by its filter topics.exclude={}", join(rules.exclude, ","));
    case Selection::cycle: return fmt::format("named as a copy from '{}', which would be a cycle", rules.target_alias);
    default: return "internal by name";
  }
}

int replicas_on(const Cluster& cluster, int factor) {
  return std::min(factor > 0 ? factor : cluster.config.default_replication_factor, cluster.brokers);
}

core::TopicPolicy policy_of(const MirrorSpec& mirror, const Location& where) {
  try {
    return core::TopicPolicy(mirror.config.topics);
  } catch (const InputError& error) {
    throw InputError(where, error.diagnostic().cause, error.diagnostic().fix);
  }
}

// Finds one mirror's routes, as topics appear on its source.
class Router {
 public:
  Router(Reading& reading, int pipeline, Location where)
      : reading_(reading),
        pipeline_(pipeline),
        where_(std::move(where)),
        name_(reading.scenario.pipelines[pipeline].name),
        mirror_(std::get<MirrorSpec>(reading.scenario.pipelines[pipeline].spec)),
        source_(reading.scenario.clusters[mirror_.from]),
        target_(reading.scenario.clusters[mirror_.to]),
        policy_(policy_of(mirror_, where_)) {}

  // Catches up with the source's topics and their partitions; false if there was nothing to do.
  bool advance() {
    const auto before = std::pair(seen_, reading_.partitions);
    for (; seen_ < std::ssize(source_.topics); ++seen_) consider(seen_);
    for (const auto& route : mirror_.routes) {
      const auto& assignment = target_.topics[route.target].assignment;
      const int replicas = assignment.empty() ? replicas_on(target_, mirror_.config.replication_factor)
                                              : static_cast<int>(assignment.front().size());
      const auto partitions = static_cast<int>(source_.topics[route.source].assignment.size());
      grow_topic(reading_, mirror_.to, route.target, partitions, replicas);
    }
    return before != std::pair(seen_, reading_.partitions);
  }

  void require_routes() const {
    if (!mirror_.routes.empty()) return;
    Words reasons;
    for (const auto& [why, topics] : skipped_) reasons.push_back(fmt::format("{}: {}", some_of(topics), why));
    if (reasons.empty()) reasons.emplace_back("it has none");
    throw InputError(
        where_,
        fmt::format("mirror '{}' copies no topic of cluster '{}' ({})", name_, source_.name, join(reasons, "; ")),
        "declare a topic that it selects, or change the connector's `topics`");
  }

  void add_offsets_topic() {
    const auto& config = mirror_.config;
    Topic topic{.name = config.offsets_topic, .config = target_.config.topic_defaults, .internal = true};
    topic.config.retention.reset();  // It is compacted.
    topic.config.retention_bytes.reset();
    mirror_.offsets_topic =
        add_topic(reading_, mirror_.to, std::move(topic), {.where = where_, .mirrors = {pipeline_}});
    grow_topic(reading_, mirror_.to, mirror_.offsets_topic,
               config.offsets_partitions > 0 ? config.offsets_partitions : target_.config.default_partitions,
               replicas_on(target_, config.offsets_replication_factor));
  }

 private:
  void consider(int topic) {
    const auto& name = source_.topics[topic].name;
    if (const auto selection = policy_.select(name); selection != Selection::copied) {
      const auto why = why_skipped(selection, mirror_.config.topics);
      skipped_[why].push_back(name);
      reading_.clusters[mirror_.from].skipped.emplace(topic, fmt::format("for mirror '{}', {}", name_, why));
      return;
    }
    const auto remote = policy_.remote_name(name);
    const auto& existing = reading_.clusters[mirror_.to].topic_index;
    const auto found = existing.find(remote);
    mirror_.routes.push_back({topic, found != existing.end() ? found->second : create(remote, topic)});
  }

  // Its partitions follow in advance().
  int create(const std::string& remote, int source_topic) {
    const auto& origin = reading_.clusters[mirror_.from].topics[source_topic];
    if (std::ranges::count(origin.mirrors, pipeline_) > 0) {
      throw InputError(
          where_,
          fmt::format("mirror '{}' would copy its own copies under ever longer names, such as '{}'", name_, remote),
          "give each cluster the same alias in every mirror, or exclude the copies with topics.exclude");
    }
    TopicNotes notes{where_, settings::copied_topic_entries(mirror_.config, origin.entries), origin.mirrors};
    notes.mirrors.push_back(pipeline_);
    Topic topic{.name = remote, .config = target_.config.topic_defaults};
    if (!notes.entries.empty())
      topic.config = settings::resolve_topic(target_.config, notes.entries, reading_.warnings);
    return add_topic(reading_, mirror_.to, std::move(topic), std::move(notes));
  }

  Reading& reading_;
  int pipeline_;
  Location where_;
  const std::string& name_;
  MirrorSpec& mirror_;
  const Cluster& source_;
  const Cluster& target_;
  core::TopicPolicy policy_;
  int seen_ = 0;
  std::map<std::string, Words> skipped_;  // By reason.
};

// Mirrors that keep topics' names can pass the same records round for ever.
class LoopFinder {
 public:
  LoopFinder(const Scenario& scenario, const std::vector<Location>& places) : scenario_(scenario), places_(places) {
    for (int pipeline = 0; pipeline < std::ssize(scenario.pipelines); ++pipeline) {
      const auto* mirror = std::get_if<MirrorSpec>(&scenario.pipelines[pipeline].spec);
      if (mirror == nullptr) continue;
      for (const auto& route : mirror->routes) {
        hops_[{mirror->from, route.source}].push_back({{mirror->to, route.target}, pipeline});
      }
    }
  }

  void refuse_loops() {
    for (const auto& entry : hops_) visit(entry.first);
  }

 private:
  using Place = std::pair<int, int>;  // A cluster and a topic.
  struct Hop {
    Place to;
    int pipeline = 0;
  };

  void visit(Place place) {
    const auto hops = hops_.find(place);
    if (hops == hops_.end() || !visited_.insert(place).second) return;
    on_path_.insert(place);
    for (const auto& hop : hops->second) {
      if (on_path_.contains(hop.to)) refuse(hop);
      visit(hop.to);
    }
    on_path_.erase(place);
  }

  [[noreturn]] void refuse(const Hop& hop) const {
    const auto& cluster = scenario_.clusters[hop.to.first];
    throw InputError(
        places_[hop.pipeline],
        fmt::format("mirror '{}' copies the records of {}/{} back to it, so they would circle for ever",
                    scenario_.pipelines[hop.pipeline].name, cluster.name, cluster.topics[hop.to.second].name),
        "give the mirrors `topics` filters that do not overlap, or use the default replication policy");
  }

  const Scenario& scenario_;
  const std::vector<Location>& places_;
  std::map<Place, std::vector<Hop>> hops_;
  std::set<Place> visited_;
  std::set<Place> on_path_;
};

}  // namespace

void wire_mirrors(Reading& reading, const std::vector<Location>& pipelines) {
  std::vector<Router> routers;
  for (int pipeline = 0; pipeline < std::ssize(pipelines); ++pipeline) {
    if (!std::holds_alternative<MirrorSpec>(reading.scenario.pipelines[pipeline].spec)) continue;
    routers.emplace_back(reading, pipeline, pipelines[pipeline]);
  }
  // This ends: no topic passes through one mirror twice, and partitions are limited.
  for (bool changed = true; changed;) {
    changed = false;
    for (auto& router : routers) changed = router.advance() || changed;
  }
  for (const auto& router : routers) router.require_routes();
  LoopFinder(reading.scenario, pipelines).refuse_loops();
  for (auto& router : routers) router.add_offsets_topic();
}

}  // namespace mirrorlab::reader
