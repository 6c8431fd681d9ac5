#include "settings/formats/placement.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "base/text.hpp"
#include "settings/formats/connect.hpp"
#include "settings/formats/strimzi_fields.hpp"

namespace mirrorlab::settings {
namespace {

const Entry* origin_of(const Origins& origins, std::string_view key) {
  const auto found = origins.find(key);
  return found == origins.end() ? nullptr : &found->second;
}

std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('.')); }

std::optional<std::string> field_for(std::span<const StrimziField> fields, std::string_view key) {
  const auto found = std::find_if(fields.rbegin(), fields.rend(), [&](const auto& field) { return field.key == key; });
  return found == fields.rend() ? std::nullopt : std::optional(std::string(found->name));
}

Placement in_worker(const MirrorConfig& mirror, const std::string& key, const Entry* current) {
  const Entry* address = origin_of(mirror.worker_origins, "bootstrap.servers");
  if (address == nullptr) return {Syntax::properties, "", "the worker's properties", key};
  if (syntax_of_path(address->key) != Syntax::yaml) {
    // A later file of the workers' would beat the one with their address.
    const bool is_in_file =
        current != nullptr && current->where.line > 0 && current->where.file.ends_with(".properties");
    return {Syntax::properties, (is_in_file ? current : address)->where.file, "", key};
  }
  const auto cluster = parent_of(address->key);
  const auto field = cluster == "spec.target" ? field_for(strimzi_target_fields, key) : std::nullopt;
  return {Syntax::yaml, address->where.file, field ? cluster : cluster + ".config", field.value_or(key)};
}

Placement in_connector(const Entry& declaration, const std::string& key) {
  const auto& [path, name, where] = declaration;
  const Syntax syntax = syntax_of_path(path);
  if (syntax != Syntax::yaml) return {syntax, where.file, where.file.empty() ? "the connector's config" : "", key};
  if (key == "tasks.max") return {syntax, where.file, path, "tasksMax"};
  if (const auto field = field_for(strimzi_mirror_fields, key)) return {syntax, where.file, parent_of(path), *field};
  return {syntax, where.file, path + ".config", key};
}

}  // namespace

std::string Placement::place() const { return file.empty() || block.empty() ? file + block : file + ", " + block; }

Placement placement_of(const MirrorConfig& mirror, MirrorPart part, std::string_view key) {
  const Entry* declaration = origin_of(mirror.connector_origins, "connector.class");
  if (declaration == nullptr) return {.key = working_spelling(mirror, part, key)};
  const std::string plain(key);
  if (part == MirrorPart::worker) return in_worker(mirror, plain, origin_of(mirror.worker_origins, key));
  if (part == MirrorPart::connector) return in_connector(*declaration, plain);
  if (part == MirrorPart::consumer) {
    const Entry* current = origin_of(mirror.consumer.origins, key);
    const bool outranked = current != nullptr && current->key.starts_with("source.consumer.");
    return in_connector(*declaration, (outranked ? "source.consumer." : "consumer.") + plain);
  }
  const Entry* current = origin_of(mirror.producer.origins, key);
  const Client& client = mirror.producer.client;
  const bool overridden = current != nullptr && current->key.starts_with("producer.override.");
  const bool allowed =
      allows_overrides(mirror.worker_origins, client.is_java() ? client.version : newest_client().version);
  if (overridden || (allowed && !declaration->where.file.empty()))
    return in_connector(*declaration, "producer.override." + plain);
  return in_worker(mirror, "producer." + plain, current);
}

std::optional<Syntax> connector_syntax(const MirrorConfig& mirror) {
  const Entry* declaration = origin_of(mirror.connector_origins, "connector.class");
  return declaration != nullptr ? std::optional(syntax_of_path(declaration->key)) : std::nullopt;
}

bool allows_overrides(const Origins& worker, Version version) {
  const Entry* policy = origin_of(worker, "connector.client.config.override.policy");
  if (policy == nullptr) return version >= Version{3, 0};
  auto name = trim(policy->value);
  name.remove_prefix(name.rfind('.') + 1);
  return !name.starts_with("None") && !name.starts_with("Principal");
}

}  // namespace mirrorlab::settings
