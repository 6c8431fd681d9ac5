#include <algorithm>

#include "base/text.hpp"
#include "settings/broker_config.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/wording.hpp"
#include "testbed/check/setup/kafka/reading.hpp"

namespace mirrorlab::check {
namespace {

using settings::Entries;
using settings::Flow;

constexpr std::size_t most_flows = 200;

// A mark that hides `clusters` has its own error, and should not hide the rest of the file's faults too.
Entries with_clusters_in_sight(Entries entries) {
  for (auto& entry : entries) {
    if (entry.key == std::string(settings::byte_order_mark) + "clusters") entry.key = "clusters";
  }
  return entries;
}

// The first line that tunes the flow, unless another turns it off on purpose.
const settings::Entry* sign_of_intent(const Entries& entries, const Flow& flow) {
  const auto prefix = flow.name() + ".";
  const settings::Entry* first = nullptr;
  for (const auto& entry : entries) {
    if (!entry.key.starts_with(prefix) || entry.key.find("heartbeats") != std::string::npos) continue;
    if (entry.key == prefix + "enabled" && lowercase(trim(entry.value)) == "false") return nullptr;
    if (first == nullptr) first = &entry;
  }
  return first;
}

// Those that were meant to run, and do not.
std::vector<Flow> idle_flows(const settings::MirrorInput& input, const settings::Layout& layout, RemarkList& remarks) {
  std::vector<Flow> idle;
  const auto add = [&](const Flow& flow, const Location& where, const std::string& cause) {
    idle.push_back(flow);
    remarks.push_back(
        {settings::Flaw::idle_flow, where, cause, "set " + flow.name() + ".enabled=true, with no blank after it"});
  };
  for (const auto& source : layout.aliases) {
    for (const auto& target : layout.aliases) {
      const Flow flow{source, target};
      if (source == target || std::ranges::count(layout.enabled, flow) > 0) continue;
      if (const auto* sign = sign_of_intent(input.file, flow))
        add(flow, sign->where, flow.name() + " has settings, but is not enabled, so it copies nothing");
    }
  }
  if (idle.empty() && layout.enabled.empty() && layout.aliases.size() >= 2) {
    add({layout.aliases[0], layout.aliases[1]}, input.where, "no flow is enabled, so nothing is copied");
  }
  return idle;
}

// What MirrorMaker makes of the file for the flow's connectors, as far as their clients go.
settings::Assignments connector_config(const Entries& entries, const Flow& flow) {
  settings::Assignments config;
  const auto take = [&](const std::string& prefix, const auto& rename) {
    for (const auto& entry : entries) {
      if (entry.key.starts_with(prefix))
        config.push_back({rename(entry.key.substr(prefix.size())), entry.value, entry});
    }
  };
  for (const auto& end : {std::pair(std::string("source."), flow.source), {"target.", flow.target}}) {
    take("", [&](const std::string& key) { return end.first + "cluster." + key; });
    take(end.second + ".", [&](const std::string& key) {
      const bool is_a_clients =
          key.starts_with("consumer.") || key.starts_with("producer.") || key.starts_with("admin.");
      return end.first + (is_a_clients ? "" : "cluster.") + key;
    });
  }
  take(flow.name() + ".", [](const std::string& key) { return key; });
  // The rest would only be looked up in vain.
  std::erase_if(config, [](const settings::Assignment& given) {
    const bool is_a_clusters = given.key.starts_with("source.cluster.") || given.key.starts_with("target.cluster.");
    return is_a_clusters &&
           settings::security_keys().find(given.key.substr(std::string_view("source.cluster.").size())) == nullptr;
  });
  return config;
}

Mirror frame_of(const File& file, const Flow& flow) {
  const auto with = [&](std::string prefix, std::string name = "") {
    return Program{.name = std::move(name), .file = file.name, .prefix = std::move(prefix)};
  };
  return {.name = flow.name(),
          .source = with(flow.source + ".", flow.source),
          .target = with(flow.target + ".", flow.target),
          .consumer = with(flow.name() + ".consumer."),
          .producer = {with(flow.name() + ".producer.override.")},
          .worker = with(flow.target + "."),
          .connector = with(flow.name() + ".")};
}

}  // namespace

void read_dedicated(Reading& reading, const File& file) {
  const auto version = reading.version_for(file.name, reading.stated.java_version(), settings::newest_kafka_version(),
                                           reading.stated.dialect == settings::Dialect::srm ? "SRM on Kafka" : "Kafka");
  const settings::MirrorInput input{.where = {file.name},
                                    .client = {settings::ClientFamily::java, version},
                                    .dialect = reading.stated.dialect,
                                    .from = "A",
                                    .to = "B",
                                    .has_file = true,
                                    .file = with_clusters_in_sight(reading.read_properties(file))};
  settings::require_mirror_maker(input);
  RemarkList of_layout;
  auto layout = settings::read_layout(input, settings::Remarks(of_layout));
  const auto running = layout.enabled.size();
  // An idle flow's lines are checked as if it ran.
  for (auto& flow : idle_flows(input, layout, of_layout)) layout.enabled.push_back(std::move(flow));
  if (layout.enabled.size() > most_flows) {
    throw InputError({file.name},
                     "the file has more than " + std::to_string(most_flows) + " flows, the most that are checked",
                     "split it into several");
  }
  reading.add_faults(of_layout);

  for (std::size_t index = 0; index < layout.enabled.size(); ++index) {
    const auto& flow = layout.enabled[index];
    RemarkList remarks;
    const auto parts = share_out(input, settings::Router(input, layout, flow), settings::Remarks(remarks));
    auto mirror = frame_of(file, flow);
    mirror.has_internal_rest =
        version >= Version{3, 5} && std::ranges::any_of(input.file, [](const settings::Entry& entry) {
          return entry.key == "dedicated.mode.enable.internal.rest" && lowercase(trim(entry.value)) != "false";
        });
    auto rules = fill_mirror(mirror, input, flow, parts, remarks);
    reading.add_faults(remarks, &mirror);
    if (index < running) add_mirror(reading, std::move(mirror), std::move(rules), connector_config(input.file, flow));
  }
}

}  // namespace mirrorlab::check
