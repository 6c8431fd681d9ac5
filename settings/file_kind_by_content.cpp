#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "settings/catalogue/broker.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/clients/translation.hpp"
#include "settings/file_kind.hpp"
#include "settings/formats/syntax.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

using enum FileKind;
using Keys = std::vector<std::string>;

bool holds(std::string_view text, const char* pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, RE2(pattern, RE2::Latin1));
}

std::string_view without_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

// The formats that are not Kafka's properties.
std::optional<FileKind> kind_by_syntax(std::string text) {
  std::ranges::replace(text, '\r', '\n');  // To a pattern, only the second ends a line.
  const auto syntax = syntax_of(text);
  if (syntax == Syntax::yaml) return strimzi;
  if (syntax == Syntax::json) return holds(text, R"("apiVersion"\s*:)") ? strimzi : connector;
  if (holds(text, R"((?m)^[ \t]*(service|network|logging|xdr|namespace[ \t]+\S+)\s*\{([^{]|$))")) return aerospike;
  if (holds(text, R"((?m)(^|[;\s"])((xdr|dlog|dc)_\w+|in_queue)[ \t]*[=:])")) return xdr_statistics;
  if (holds(text, R"((?m)^[ \t]*spark\.\w)")) return spark;
  return std::nullopt;
}

bool knows_as_client(ClientRole role, std::string_view key) {
  return java_keys(role).find(key) != nullptr || librdkafka_keys(role).find(key) != nullptr;
}

bool knows(FileKind kind, std::string_view key) {
  const bool is_for_a_client =
      key.starts_with("producer.") || key.starts_with("consumer.") || key.starts_with("admin.");
  switch (kind) {
    case producer: return knows_as_client(ClientRole::producer, key);
    case consumer: return knows_as_client(ClientRole::consumer, key);
    case broker: return broker_keys().find(key) != nullptr;
    case worker: return worker_keys().find(key) != nullptr || (is_for_a_client && key != "producer.type");
    default: return key.ends_with(".bootstrap.servers") || key == "tasks.max" || key == "topics";
  }
}

bool is_named_for(FileKind kind, std::string_view file) {
  const auto name = lowercase(file.substr(file.find_last_of('/') + 1));
  switch (kind) {
    case producer: return holds(name, "producer");
    case consumer: return holds(name, "consumer");
    case broker: return holds(name, "server|broker|controller");
    case worker: return holds(name, "worker|distributed|standalone");
    default: return holds(name, "mm2|mirror-?maker");
  }
}

// Kafka's programs share many keys, so the one that knows most of them wins.
std::optional<FileKind> kind_by_vote(const Keys& keys, std::string_view file) {
  constexpr std::array candidates{producer, consumer, broker, worker, mirror};
  const auto score = [&](FileKind kind) {
    const auto known = std::ranges::count_if(keys, [&](const std::string& key) { return knows(kind, key); });
    return 2 * known + (is_named_for(kind, file) ? 1 : 0);
  };
  const auto best = std::ranges::max(candidates, {}, score);
  return score(best) > 0 ? std::optional(best) : std::nullopt;
}

}  // namespace

FileKind tell_kind(std::string_view bytes, const std::string& file) {
  const auto text = without_mark(bytes);
  // Read as properties, its `clusters:` would make it an mm2.properties.
  if (holds(text, "(?m)^duration:") && holds(text, "(?m)^(clusters|pipelines):")) {
    throw InputError({file}, "this is a scenario, not a config file",
                     "give it to mirrorlab run; check takes a scenario after --scenario");
  }
  if (const auto kind = kind_by_syntax(std::string(text))) return *kind;
  Keys keys;
  for (const auto& entry : read_properties(text, file, {})) {
    keys.push_back(is_misread(entry) ? entry.key + "->" : entry.key);
  }
  const auto has = [&](std::string_view key) { return std::ranges::count(keys, key) > 0; };
  if (keys.empty() || keys.front().starts_with("log4j.") || has("dataDir")) return other;
  if (std::ranges::any_of(keys, [](const auto& key) { return key.find("->") != std::string::npos; })) return mirror;
  if (has("connector.class")) return connector;
  if (has("clusters")) return mirror;
  if (has("application.id")) return other;  // Kafka Streams, which takes the keys of every client.
  if (const auto kind = kind_by_vote(keys, file)) return *kind;
  throw UnknownKind({file}, "this holds no setting of Kafka, Connect, MirrorMaker 2, Spark or Aerospike",
                    "check that it is the right file, or say whose it is with --kind");
}

}  // namespace mirrorlab::settings
