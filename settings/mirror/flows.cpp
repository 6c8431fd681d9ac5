#include "settings/mirror/flows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/broker_config.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

const Entry* last_entry(const Entries& entries, std::string_view key) {
  const auto found =
      std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& entry) { return entry.key == key; });
  return found == entries.rend() ? nullptr : &*found;
}

const Entry* flow_entry(const MirrorInput& input, const Flow& flow, const Key& key) {
  return last_entry(input.file, flow.name() + "." + key.name);
}

const Entry* flow_or_top_entry(const MirrorInput& input, const Flow& flow, const Key& key) {
  const Entry* entry = flow_entry(input, flow, key);
  if (entry == nullptr && input.dialect == Dialect::srm) entry = last_entry(input.file, "connectors." + key.name);
  return entry != nullptr ? entry : last_entry(input.file, key.name);
}

// As Java's Boolean.parseBoolean, which does not trim.
bool is_exactly_true(const Entry* entry) {
  return entry != nullptr && (lowercase(entry->value) == "true" || has_placeholder(entry->value));
}

bool has_worker(const MirrorInput& input, const Flow& flow) {
  const auto& keys = connector_keys();
  if (mirror_maker_version(input) < Version{2, 7, 1}) return true;
  const Entry* heartbeats = flow_or_top_entry(input, flow, keys.emit_heartbeats);
  return is_exactly_true(flow_entry(input, flow, keys.enabled)) || heartbeats == nullptr || is_exactly_true(heartbeats);
}

// A value that is neither true nor false counts, so that it gets its own error later.
bool says_enabled(const Entry* entry) { return entry != nullptr && lowercase(trim(entry->value)) != "false"; }

Location whole_file(const MirrorInput& input) {
  return input.file.empty() ? input.where : Location{input.file.front().where.file};
}

void add_alias(std::vector<std::string>& aliases, const std::string& alias) {
  if (!alias.empty() && std::ranges::find(aliases, alias) == aliases.end()) aliases.push_back(alias);
}

// For want of a list: those that the keys use.
std::vector<std::string> aliases_in_use(const Entries& entries) {
  std::vector<std::string> aliases;
  for (const auto& entry : entries) {
    const auto prefix = entry.key.substr(0, entry.key.find('.'));
    if (is_misread(entry) || shown_key(entry) != entry.key) continue;
    if (entry.key == prefix + ".bootstrap.servers") add_alias(aliases, prefix);
    if (const auto arrow = prefix.find("->"); arrow != std::string::npos) {
      add_alias(aliases, prefix.substr(0, arrow));
      add_alias(aliases, prefix.substr(arrow + 2));
    }
  }
  return aliases;
}

std::vector<std::string> listed_aliases(const Entry& clusters) {
  std::vector<std::string> aliases;
  for (const auto& alias : split(clusters.value, ',')) add_alias(aliases, alias);
  return aliases;
}

std::optional<Remark> fault_of_clusters(const MirrorInput& input, const Entry* clusters) {
  if (clusters == nullptr) {
    return Remark{Flaw::missing, whole_file(input),
                  "the file has no `clusters` key, and MirrorMaker 2 does not start without one",
                  fmt::format("add clusters = {0}, {1} and {0}->{1}.enabled = true", input.from, input.to)};
  }
  if (has_placeholder(clusters->value)) {
    return Remark{Flaw::not_modelled, clusters->where,
                  "clusters holds a placeholder, and the simulation needs its value",
                  "write the aliases out, here or in a second file after this one in config_file"};
  }
  if (clusters->value.find(" #") != std::string::npos) {
    return Remark{Flaw::trailing_comment, clusters->where,
                  "the comment after clusters is read as part of its last alias",
                  "move the comment to a line of its own"};
  }
  if (clusters->value.find_first_of("\"'") != std::string::npos) {
    return Remark{Flaw::bad_value, clusters->where,
                  "quotes are ordinary characters in a properties file, so they become part of the aliases",
                  "remove the quotes, as in clusters = A, B"};
  }
  if (listed_aliases(*clusters).size() >= 2) return std::nullopt;
  return Remark{Flaw::bad_value, clusters->where, "clusters names fewer than two clusters",
                "list the aliases, with commas between"};
}

std::vector<std::string> read_aliases(const MirrorInput& input, Remarks remarks) {
  constexpr std::size_t most_clusters = 50;
  const Entry* clusters = last_entry(input.file, "clusters");
  const auto fault = fault_of_clusters(input, clusters);
  if (fault) remarks.refuse(*fault);
  auto aliases = fault ? aliases_in_use(input.file) : listed_aliases(*clusters);
  if (aliases.size() <= most_clusters) return aliases;
  throw InputError(whole_file(input),
                   fmt::format("the file names more than {} clusters, the most that are read", most_clusters),
                   "split it into several");
}

std::string names(const std::vector<Flow>& flows) {
  std::vector<std::string> names;
  for (const auto& flow : flows) names.push_back(flow.name());
  return join(names, ", ");
}

bool contains(const std::vector<Flow>& flows, const Flow& flow) {
  return std::ranges::find(flows, flow) != flows.end();
}

// An error ends the run before any warning is shown, so it has to name the line that was meant to enable the flow.
[[noreturn]] void refuse_disabled(const MirrorInput& input, const Layout& layout, const Flow& flow, std::string cause) {
  const auto fix = fmt::format("write {}.enabled = true", flow.name());
  if (says_enabled(flow_or_top_entry(input, flow, connector_keys().enabled))) {
    throw InputError(flow_or_top_entry(input, flow, connector_keys().enabled)->where,
                     cause + ": with heartbeats off, a flow starts only if its own key is exactly true",
                     fix + ", with no blank after it");
  }
  for (const auto& entry : input.file) {
    if (is_misread(entry) && entry.value.find("enabled") != std::string::npos) {
      throw InputError(entry.where, cause + ": a blank beside -> ends this line's key", fix);
    }
    const auto prefix = entry.key.substr(0, entry.key.rfind(".enabled"));
    const auto arrow = prefix.find("->");
    if (arrow == std::string::npos || prefix == entry.key || !says_enabled(&entry)) continue;
    const auto is_named = [&](const Flow& known) { return entry.key.starts_with(known.name() + "."); };
    if (std::ranges::none_of(layout.workers, is_named) && !is_named(flow)) {
      throw InputError(entry.where,
                       fmt::format("{}: this line's aliases are not among {}", cause, join(layout.aliases, ", ")), fix);
    }
  }
  throw InputError(whole_file(input), std::move(cause), fix);
}

Flow named_flow(const MirrorInput& input, const Layout& layout) {
  const auto& text = input.flow->value;
  const auto arrow = text.find("->");
  const auto is_alias = [&](const std::string& name) { return std::ranges::count(layout.aliases, name) > 0; };
  Flow flow{std::string(trim(std::string_view(text).substr(0, arrow))),
            arrow == std::string::npos ? "" : std::string(trim(std::string_view(text).substr(arrow + 2)))};
  const bool exists = input.has_file ? is_alias(flow.source) && is_alias(flow.target) && flow.source != flow.target
                                     : contains(layout.enabled, flow);
  if (!exists) {
    throw InputError(
        input.flow->where,
        fmt::format("\"{}\" is not a flow of this mirror, whose aliases are {}", text, join(layout.aliases, ", ")),
        "name one of " + names(layout.enabled.empty() ? layout.workers : layout.enabled));
  }
  return flow;
}

Flow pick_flow(const MirrorInput& input, const Layout& layout) {
  const bool enabled_inline = says_enabled(last_entry(input.connector, connector_keys().enabled.name));
  if (input.flow) {
    auto flow = named_flow(input, layout);
    if (contains(layout.enabled, flow) || enabled_inline) return flow;
    refuse_disabled(input, layout, flow, fmt::format("the flow {} is not enabled, so it copies nothing", flow.name()));
  }
  if (layout.enabled.size() == 1) return layout.enabled.front();
  Flow by_name{input.from, input.to};
  if (contains(layout.enabled, by_name)) return by_name;
  if (!layout.enabled.empty()) {
    throw InputError(input.where, fmt::format("the file enables several flows: {}", names(layout.enabled)),
                     fmt::format("say which one this pipeline is, as in flow: {}", layout.enabled.front().name()));
  }
  const bool is_listed =
      std::ranges::count(layout.aliases, input.from) > 0 && std::ranges::count(layout.aliases, input.to) > 0;
  if (is_listed && enabled_inline) return by_name;
  refuse_disabled(input, layout, is_listed ? by_name : Flow{layout.aliases[0], layout.aliases[1]},
                  "no flow is enabled, so nothing is copied");
}

}  // namespace

Version mirror_maker_version(const MirrorInput& input) {
  return input.client.is_java() ? input.client.version : newest_kafka_version();
}

Layout read_layout(const MirrorInput& input, Remarks remarks) {
  if (!input.has_file) {
    const Flow flow{input.from, input.to};
    return {{input.from, input.to}, {flow}, {flow}};
  }
  Layout layout{read_aliases(input, remarks)};
  for (const auto& source : layout.aliases) {
    for (const auto& target : layout.aliases) {
      const Flow flow{source, target};
      if (source == target || !has_worker(input, flow)) continue;
      layout.workers.push_back(flow);
      if (says_enabled(flow_or_top_entry(input, flow, connector_keys().enabled))) layout.enabled.push_back(flow);
    }
  }
  return layout;
}

Flow choose_flow(const MirrorInput& input, const Layout& layout, Warnings& warnings) {
  auto flow = pick_flow(input, layout);
  if (input.from != input.to && (flow.source == input.to || flow.target == input.from)) {
    warn(warnings, input.flow ? input.flow->where : input.where,
         fmt::format("the file's flow {} is simulated from {} to {}, which looks swapped", flow.name(), input.from,
                     input.to),
         "check `from`, `to` and `flow`");
  }
  return flow;
}

}  // namespace mirrorlab::settings
