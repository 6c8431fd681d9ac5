#include "replicator/live/config/flow_config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "replicator/live/config/placeholders.hpp"
#include "replicator/live/config/security.hpp"
#include "replicator/live/config/unsupported.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/mirror/parts.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::live {
namespace {

using settings::Assignments;
using settings::ClientRole;
using settings::Entries;
using settings::Warnings;

// Gathers each client's address and security settings by MirrorMaker 2's rules. All lists are in rising precedence.
class Access {
 public:
  Access(const Entries& file, const settings::Flow& flow, Warnings& warnings)
      : file_(file), flow_(flow), own_(flow.name() + "."), warnings_(warnings) {}

  [[nodiscard]] Properties consumer(const Assignments& routed) const {
    const auto& alias = flow_.source;
    AccessKeys keys;
    add_under({own_ + "source.cluster."}, keys);
    add(routed, keys);
    add_under({"", alias + ".", alias + ".consumer.", own_ + "source.consumer."}, keys);
    return translate(keys, alias);
  }

  [[nodiscard]] Properties producer(const Assignments& routed) const {
    AccessKeys keys;
    add_under({"", flow_.target + "."}, keys);
    add(routed, keys);
    return translate(keys, flow_.target);
  }

  [[nodiscard]] Properties worker() const { return producer({}); }

  [[nodiscard]] Properties admin(const std::string& side, const std::string& alias) const {
    AccessKeys keys;
    add_under({own_ + side + ".cluster.", own_ + "admin.", "", alias + ".", alias + ".admin.", own_ + side + ".admin."},
              keys);
    return translate(keys, alias);
  }

 private:
  void add_under(const std::vector<std::string>& prefixes, AccessKeys& keys) const {
    for (const auto& prefix : prefixes) {
      for (const auto& entry : file_) {
        if (!entry.key.starts_with(prefix)) continue;
        if (const auto key = entry.key.substr(prefix.size()); is_access_key(key)) keys[key] = entry;
      }
    }
  }

  static void add(const Assignments& routed, AccessKeys& keys) {
    for (const auto& assignment : routed) {
      if (is_access_key(assignment.key)) keys[assignment.key] = assignment.entry;
    }
  }

  [[nodiscard]] Properties translate(const AccessKeys& keys, const std::string& alias) const {
    if (keys.contains("bootstrap.servers")) return translate_access(keys, warnings_);
    throw InputError({file_.front().where.file}, fmt::format("cluster {} has no address", alias),
                     fmt::format("add {}.bootstrap.servers = HOST:PORT", alias));
  }

  const Entries& file_;
  const settings::Flow& flow_;
  std::string own_;
  Warnings& warnings_;
};

// librdkafka's own security keys are taken wherever a cluster's are, though MirrorMaker 2 would not know them.
Entries without_native_access_keys(Entries file, const std::vector<std::string>& aliases) {
  const auto is_native = [](std::string_view key) {
    return is_access_key(key) && settings::security_keys().find(key) == nullptr;
  };
  std::erase_if(file, [&](const settings::Entry& entry) {
    return is_native(entry.key) || std::ranges::any_of(aliases, [&](const std::string& alias) {
             return entry.key.starts_with(alias + ".") && is_native(entry.key.substr(alias.size() + 1));
           });
  });
  return file;
}

std::optional<std::int64_t> whole_number(const Assignments& assignments, std::string_view key) {
  const auto* given = settings::winner(assignments, key);
  if (given == nullptr) return std::nullopt;
  if (const auto number = parse_integer(trim(given->value))) return number;
  throw InputError(given->entry.where, fmt::format("{} is not a whole number", settings::shown_entry(given->entry)),
                   "write one, with no unit, quotes or comment");
}

void read_timers(const Assignments& connector, FlowConfig& config) {
  if (const auto millis = whole_number(connector, "admin.timeout.ms")) {
    config.admin_timeout = std::clamp<Duration>(from_millis(*millis), 1s, 1h);
  }
  if (const auto seconds = whole_number(connector, "refresh.topics.interval.seconds")) {
    config.refresh_interval = *seconds < 0 ? forever : from_seconds(std::max(static_cast<double>(*seconds), 1.0));
  }
  const auto* enabled = settings::winner(connector, "refresh.topics.enabled");
  if (enabled == nullptr || lowercase(trim(enabled->value)) == "true") return;
  if (lowercase(trim(enabled->value)) != "false") {
    throw InputError(enabled->entry.where, fmt::format("{} is neither true nor false", enabled->entry.key),
                     "write one of them, with no quotes or comment");
  }
  config.refresh_interval = forever;
}

Entries offsets_topic_config(const Assignments& worker) {
  constexpr std::string_view prefix = "offset.storage.";
  std::map<std::string, std::string> values;
  for (const auto& assignment : worker) {
    if (assignment.key.starts_with(prefix)) values[assignment.key.substr(prefix.size())] = trim(assignment.value);
  }
  for (const char* no_setting : {"topic", "partitions", "replication.factor"}) values.erase(no_setting);
  values["cleanup.policy"] = "compact";
  Entries entries;
  for (const auto& [key, value] : values) entries.push_back({key, value});
  return entries;
}

// What the simulation cannot do is beside the point here; check_support() says what the replicator cannot.
void pass_on(const Warnings& resolved, Warnings& warnings) {
  for (const auto& warning : resolved) {
    if (warning.cause.find("not modelled") != std::string::npos) continue;
    settings::warn(warnings, warning.where, warning.cause, warning.fix);
  }
}

FlowConfig read_flow(const Entries& file, const settings::MirrorInput& input, const settings::Layout& layout,
                     Warnings& warnings) {
  FlowConfig config;
  Warnings resolved;
  config.mirror = settings::resolve_mirror(input, resolved);
  pass_on(resolved, warnings);
  const auto& mirror = config.mirror;
  const settings::Flow flow{mirror.source_alias, mirror.target_alias};
  config.name = flow.name();

  const auto parts = settings::share_out(input, settings::Router(input, layout, flow), resolved);
  check_support(parts, warnings);
  read_timers(parts.connector, config);
  config.offsets_config = offsets_topic_config(parts.worker);

  const Access access(file, flow, warnings);
  config.consumer = overlaid(overlaid(properties_of(mirror.consumer), access.consumer(parts.consumer)),
                             unmodelled_properties(ClientRole::consumer, parts.consumer, warnings));
  config.producer = overlaid(overlaid(properties_of(mirror.producer), access.producer(parts.producer)),
                             unmodelled_properties(ClientRole::producer, parts.producer, warnings));
  config.offsets_consumer = overlaid(properties_of(mirror.offsets_consumer), access.worker());
  config.offsets_producer = overlaid(properties_of(mirror.offsets_producer), access.worker());
  config.source_admin = access.admin("source", flow.source);
  config.target_admin = access.admin("target", flow.target);
  return config;
}

}  // namespace

std::vector<FlowConfig> read_flows(const Entries& file, const Location& where, settings::Dialect dialect,
                                   const std::optional<settings::Entry>& flow, Warnings& warnings) {
  const auto expanded = expand_placeholders(file);
  settings::MirrorInput input{
      .where = where, .client = linked_client(), .dialect = dialect, .from = "A", .to = "B", .has_file = true};
  const auto layout = settings::minding_byte_order_mark(
      expanded,
      [&](const Entries& entries, Warnings& /*none*/) {
        input.file = entries;
        return settings::read_layout(input);
      },
      warnings);
  input.file = without_native_access_keys(expanded, layout.aliases);
  input.from = input.to = "";  // There is no scenario to hint at a flow.
  input.flow = flow;
  if (flow || layout.enabled.empty()) return {read_flow(expanded, input, layout, warnings)};

  std::vector<FlowConfig> flows;
  for (const auto& enabled : layout.enabled) {
    input.flow = {"", enabled.name(), where};
    flows.push_back(read_flow(expanded, input, layout, warnings));
  }
  return flows;
}

}  // namespace mirrorlab::live
