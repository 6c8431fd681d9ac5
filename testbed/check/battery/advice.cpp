#include "testbed/check/battery/advice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "experiment/kinds.hpp"
#include "settings/formats/placement.hpp"
#include "testbed/check/battery/codes.hpp"
#include "testbed/report/shell.hpp"

namespace mirrorlab::check {
namespace {

using settings::MirrorPart;

constexpr std::size_t most_paragraphs = 4;

std::vector<const settings::Origins*> origins_of(const Scenario& scenario, const Pipeline& pipeline) {
  std::vector<const settings::Origins*> all;
  if (const auto* producer = producer_of(pipeline)) all.push_back(&producer->origins);
  if (const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec)) {
    all.insert(all.end(),
               {&mirror->config.consumer.origins, &mirror->config.worker_origins, &mirror->config.connector_origins});
  }
  for (const int cluster : clusters_of(pipeline)) all.push_back(&scenario.clusters[cluster].config.origins);
  return all;
}

Advice at_file_of(const Staging& staging, const std::string& name) {
  const auto own = staging.file_of.find(name);
  return {.where = {own != staging.file_of.end() ? own->second : staging.first_file}};
}

void point_at(Advice& advice, const Staging& staging, const settings::Entry& entry) {
  if (!staging.given_names.contains(entry.where.file)) return;
  advice.where = entry.where;
  advice.key = entry.key;
}

// The first of the user's own lines that the reason cites.
void point_at_cited_line(Advice& advice, const Staging& staging, const std::vector<const settings::Origins*>& origins) {
  std::size_t first = std::string::npos;
  for (const auto* some : origins) {
    for (const auto& [key, entry] : *some) {
      const auto at = advice.reason.find("(" + entry.where.text() + ")");
      if (at >= first || !staging.given_names.contains(entry.where.file)) continue;
      first = at;
      point_at(advice, staging, entry);
    }
  }
}

constexpr std::string_view opens_delay = "The longest wait";

bool opens_a_lesser_matter(std::string_view paragraph) {
  return paragraph.starts_with("keeps_up is") || paragraph.starts_with(opens_delay) ||
         paragraph.starts_with("The target holds");
}

// An explanation starts with its gravest matter. Each has some paragraphs, and then indented lines to put in a file.
void take_explanation(Advice& advice, const Result& result, const std::string& pipeline, bool of_delay) {
  const auto found = std::ranges::find(result.explanations, pipeline, [](const auto& named) { return named.first; });
  if (found == result.explanations.end()) return;
  std::string_view rest = found->second;
  if (const auto start = rest.find(opens_delay); of_delay && start != std::string_view::npos) rest.remove_prefix(start);
  std::vector<std::string> paragraphs;
  std::vector<std::string> lines;
  while (!rest.empty()) {
    const auto line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const bool is_over =
        !lines.empty() || paragraphs.size() == most_paragraphs || (!paragraphs.empty() && opens_a_lesser_matter(line));
    if (!line.starts_with(' ') && is_over) break;
    (line.starts_with(' ') ? lines : paragraphs).emplace_back(trim(line));
  }
  advice.reason = join(paragraphs, " ");
  // A last sentence that leads up to the lines goes with them.
  if (const auto stop = advice.reason.rfind(". "); advice.reason.ends_with(':') && stop != std::string::npos) {
    advice.fix = advice.reason.substr(stop + 2) + " ";
    advice.reason.resize(stop + 1);
  }
  advice.fix += join(lines, " and ");
}

std::string line_for(const Pipeline& pipeline, MirrorPart part, const char* key, const char* value) {
  const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec);
  const auto placement =
      mirror != nullptr ? settings::placement_of(mirror->config, part, key) : settings::Placement{.key = key};
  return placement.place().empty() ? placement.line(value) : placement.place() + ": " + placement.line(value);
}

void advise_on_order(Advice& advice, const Staging& staging, const Pipeline& pipeline,
                     const settings::ProducerConfig& producer) {
  if (producer.idempotent) return;
  advice.reason = "Without idempotence, a batch that is sent again can land after a later one.";
  advice.fix = line_for(pipeline, MirrorPart::producer, "enable.idempotence", "true");
  if (producer.acks != settings::Acks::all)
    advice.fix += " and " + line_for(pipeline, MirrorPart::producer, "acks", "all");
  if (producer.connection.max_in_flight > 5)
    advice.fix += " and " + line_for(pipeline, MirrorPart::producer, "max.in.flight.requests.per.connection", "5");
  if (const auto line = producer.origins.find("max.in.flight.requests.per.connection"); line != producer.origins.end())
    point_at(advice, staging, line->second);
}

void advise_on_repeats(Advice& advice, const Pipeline& pipeline) {
  advice.reason = "Delivery is at least once: what follows the last saved position is sent again.";
  advice.fix = "make sure that readers can take a record twice";
  const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec);
  if (mirror == nullptr || mirror->config.core.commit_interval <= 5s) return;
  advice.fix += "; there are fewer with " + line_for(pipeline, MirrorPart::worker, "offset.flush.interval.ms", "5000");
}

void add_replay(Advice& advice, const Staging& staging, const Trial& trial) {
  report::ShellOptions options;
  for (const auto* overrides : {&staging.source.overrides, &trial.overrides}) {
    for (const auto& setting : *overrides) options.emplace_back("set", setting);
  }
  advice.fix += fmt::format("{}to see the run: {}", advice.fix.empty() ? "" : "; ",
                            report::shell_command("run", {staging.source.name}, options));
}

}  // namespace

Advice advice_for(const Staging& staging, const Pipeline& pipeline, std::string_view code, const Trial& trial) {
  Advice advice = at_file_of(staging, pipeline.name);
  if (code == codes::duplicated) {
    advise_on_repeats(advice, pipeline);
    return advice;
  }
  if (code != codes::reordered) {
    take_explanation(advice, trial.result, pipeline.name, code == codes::stalled);
    if (staging.scenario) point_at_cited_line(advice, staging, origins_of(*staging.scenario, pipeline));
  } else if (const auto* producer = producer_of(pipeline)) {
    advise_on_order(advice, staging, pipeline, *producer);
  }
  add_replay(advice, staging, trial);
  return advice;
}

Advice advice_for(const Staging& staging, const Cluster& cluster, const Trial& trial) {
  Advice advice = at_file_of(staging, cluster.name);
  const auto spare = [](const Topic& topic) {
    return std::ssize(topic.assignment.front()) - topic.config.min_insync_replicas;
  };
  const Topic& topic = *std::ranges::min_element(cluster.topics, {},
                                                 [&](const Topic& one) { return std::pair(spare(one), one.internal); });
  if (spare(topic) < 1) {
    advice.reason =
        fmt::format("Topic {} has a replication factor of {} and min.insync.replicas={}, so it cannot spare a broker.",
                    topic.name, topic.assignment.front().size(), topic.config.min_insync_replicas);
    advice.fix = "keep min.insync.replicas below the replication factor, as with 2 and 3";
    if (const auto line = topic.config.origins.find("min.insync.replicas"); line != topic.config.origins.end())
      point_at(advice, staging, line->second);
  }
  add_replay(advice, staging, trial);
  return advice;
}

}  // namespace mirrorlab::check
