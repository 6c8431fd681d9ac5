#include "settings/formats/mirror_files.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "settings/formats/connectors.hpp"
#include "settings/formats/encoding.hpp"
#include "settings/formats/json.hpp"
#include "settings/formats/strimzi.hpp"
#include "settings/formats/yaml.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

using enum MirrorFormat;

// The first line, comments apart, in which the pattern occurs.
std::optional<Location> first_line_with(const RE2& pattern, std::string_view bytes, const std::string& name) {
  int number = 0;
  for (const auto& line : split(plain_text(bytes, name), '\n')) {
    ++number;
    if (!line.starts_with('#') && RE2::PartialMatch(line, pattern)) return Location{name, number};
  }
  return std::nullopt;
}

void refuse_helm_template(std::string_view bytes, const std::string& name) {
  static const RE2 helm(R"(\{\{[^}]*(\.(Values|Release|Chart|Capabilities|Files)\b|\b(include|template) "))");
  if (const auto where = first_line_with(helm, bytes, name)) {
    throw InputError(*where, "this is a Helm template that has not been rendered",
                     "render it, as in helm template CHART > rendered.yaml, and name that file");
  }
}

std::vector<Node> read_documents(Syntax syntax, std::string_view bytes, const std::string& name, Remarks remarks) {
  refuse_helm_template(bytes, name);
  try {
    return syntax == Syntax::yaml ? parse_manifests(bytes, name, remarks)
                                  : std::vector{parse_json(bytes, name, remarks)};
  } catch (const InputError&) {
    static const RE2 unquoted_action(R"(^[^"']*(\{\{|\{%))");
    const auto where = first_line_with(unquoted_action, bytes, name);
    if (!where) throw;
    throw InputError(*where, "this is a template, for Helm or Jinja, that has not been rendered",
                     "render it, as in helm template CHART > rendered.yaml, and name that file");
  }
}

MirrorFormat format_of(const Entries& entries) {
  const auto has = [&](std::string_view key) {
    return std::ranges::any_of(entries, [&](const Entry& entry) {
      return std::string_view(entry.key).substr(entry.key.starts_with(byte_order_mark) ? byte_order_mark.size() : 0) ==
             key;
    });
  };
  const auto names_an_end = [](const Entry& entry) {
    return entry.key.find("->") != std::string::npos || entry.key.ends_with(".bootstrap.servers");
  };
  // A stray `clusters` or flow is a common slip in the other two kinds.
  if (has("connector.class")) return connector;
  if (has("clusters")) return dedicated;
  constexpr std::array worker_marks{"key.converter",
                                    "value.converter",
                                    "plugin.path",
                                    "offset.storage.topic",
                                    "config.storage.topic",
                                    "offset.storage.file.filename",
                                    "offset.flush.interval.ms",
                                    "offset.flush.timeout.ms",
                                    "scheduled.rebalance.max.delay.ms",
                                    "connector.client.config.override.policy"};
  const auto tunes_producers = [](const Entry& entry) { return entry.key.starts_with("producer."); };
  const bool marked =
      std::ranges::any_of(worker_marks, has) || (has("group.id") && std::ranges::any_of(entries, tunes_producers));
  if (marked && (has("group.id") || has("bootstrap.servers"))) return worker;
  if (std::ranges::any_of(entries, names_an_end)) return dedicated;
  return marked ? worker : unmarked;
}

const MirrorFile* first_of(const std::vector<MirrorFile>& files, std::initializer_list<MirrorFormat> formats) {
  const auto found =
      std::ranges::find_if(files, [&](const MirrorFile& file) { return std::ranges::count(formats, file.format) > 0; });
  return found == files.end() ? nullptr : &*found;
}

void refuse_mixture(const MirrorFile* one, std::string_view what, const MirrorFile* other, const char* fix) {
  if (one == nullptr || other == nullptr) return;
  throw InputError({other->name}, fmt::format("this file does not go with {}, which is {}", one->name, what), fix);
}

// A later connector of the same name adds to the earlier.
void add_connector(ConnectCluster& cluster, Connector added) {
  const auto same = std::ranges::find_if(cluster.connectors, [&](const Connector& other) {
    return !added.name.empty() && other.name == added.name && other.kind == added.kind;
  });
  if (same == cluster.connectors.end()) return cluster.connectors.push_back(std::move(added));
  added.config.insert(added.config.begin(), same->config.begin(), same->config.end());
  *same = std::move(added);
}

}  // namespace

MirrorFile read_mirror_file(std::string_view bytes, const std::string& name, Remarks remarks) {
  MirrorFile file{.name = name};
  const Syntax syntax = syntax_of(bytes);
  if (syntax == Syntax::properties) {
    file.entries = read_properties(bytes, name, remarks);
    file.format = format_of(file.entries);
    if (file.format == connector) file.clusters = {{.connectors = {connector_from(file.entries)}}};
    return file;
  }
  const auto documents = read_documents(syntax, bytes, name, remarks);
  if (syntax == Syntax::yaml || documents.front().find("apiVersion") != nullptr) {
    file.format = strimzi;
    file.clusters = read_strimzi(documents, name, remarks);
  } else {
    file.format = connector;
    file.clusters = {{.connectors = read_connectors(documents.front(), remarks)}};
  }
  return file;
}

MirrorFiles combine(std::vector<MirrorFile> files) {
  const MirrorFile* own_process = first_of(files, {dedicated});
  const MirrorFile* operated = first_of(files, {strimzi});
  refuse_mixture(own_process, "for a dedicated MirrorMaker 2", first_of(files, {connector, strimzi}),
                 "name the files of one way to run the mirror");
  refuse_mixture(operated, "a Strimzi resource with its own workers and connectors",
                 first_of(files, {worker, connector, unmarked}), "put these settings in that resource");
  MirrorFiles all;
  if (operated != nullptr) {
    for (auto& file : files) std::ranges::move(file.clusters, std::back_inserter(all.clusters));
  } else if (own_process != nullptr || first_of(files, {worker, connector}) == nullptr) {
    for (auto& file : files) std::ranges::move(file.entries, std::back_inserter(all.dedicated));
  } else {
    ConnectCluster& cluster = all.clusters.emplace_back();
    for (auto& file : files) {
      if (file.format == connector) {
        for (auto& added : file.clusters.front().connectors) add_connector(cluster, std::move(added));
      } else {
        cluster.has_worker = true;
        std::ranges::move(plain_assignments(file.entries), std::back_inserter(cluster.worker));
      }
    }
  }
  return all;
}

}  // namespace mirrorlab::settings
