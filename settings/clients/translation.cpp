#include "settings/clients/translation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/catalogue/librdkafka.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

enum class Conversion { none, to_kibibytes, minus_one_to_zero };

struct Translation {
  const Key* java;
  const Key* librdkafka;
  Conversion conversion = Conversion::none;
};

template <typename JavaKeys>
std::vector<Translation> with_shared(const JavaKeys& java, const LibrdkafkaKeys& other, std::vector<Translation> own) {
  own.insert(own.end(), {{&java.request_timeout, &other.socket_timeout},
                         {&java.metadata_max_age, &other.refresh_interval},
                         {&java.retry_backoff, &other.retry_backoff},
                         {&java.retry_backoff_max, &other.retry_backoff_max},
                         {&java.max_idle, &other.max_idle, Conversion::minus_one_to_zero},
                         {&java.send_buffer, &other.send_buffer, Conversion::minus_one_to_zero},
                         {&java.receive_buffer, &other.receive_buffer, Conversion::minus_one_to_zero}});
  return own;
}

// The keys whose name, unit or range differs.
std::vector<Translation> translations(ClientRole role) {
  if (role == ClientRole::consumer) {
    const auto& java = java_consumer_keys();
    const auto& other = librdkafka_consumer_keys();
    return with_shared(java, other,
                       {{&java.fetch_max_wait, &other.fetch_max_wait},
                        {&java.fetch_min_bytes, &other.fetch_min_bytes},
                        {&java.fetch_max_bytes, &other.fetch_max_bytes},
                        {&java.partition_fetch_bytes, &other.partition_fetch_bytes}});
  }
  const auto& java = java_producer_keys();
  const auto& other = librdkafka_producer_keys();
  return with_shared(java, other,
                     {{&java.request_timeout, &other.ack_timeout},
                      {&java.max_request_size, &other.message_max_bytes},
                      {&java.batch_size, &other.batch_size},
                      {&java.buffer_memory, &other.buffer_kibibytes, Conversion::to_kibibytes}});
}

Assignment translate(Assignment assignment, const Translation& translation, Remarks remarks) {
  assignment.key = translation.librdkafka->name;
  auto number = parse_integer(trim(assignment.value));
  if (!number || *number < translation.java->limits().low) return assignment;  // To be refused as written.
  if (translation.conversion == Conversion::to_kibibytes) *number /= KiB;
  if (translation.conversion == Conversion::minus_one_to_zero) number = std::max<std::int64_t>(*number, 0);
  const auto limits = translation.librdkafka->limits();
  const auto held = std::clamp(*number, limits.low, limits.high);
  if (held != *number) {
    remarks.warn({Flaw::not_modelled, assignment.entry.where,
                  fmt::format("{} is outside librdkafka's range, so it becomes {}={}", shown_entry(assignment.entry),
                              assignment.key, held)});
  }
  assignment.value = std::to_string(held);
  return assignment;
}

bool is_named(const Assignments& assignments, const std::string& key) {
  return std::ranges::any_of(assignments, [&](const Assignment& assignment) { return assignment.key == key; });
}

}  // namespace

const Catalogue& java_keys(ClientRole role) {
  if (role == ClientRole::producer) return java_producer_keys();
  return java_consumer_keys();
}

const Catalogue& librdkafka_keys(ClientRole role) {
  if (role == ClientRole::producer) return librdkafka_producer_keys();
  return librdkafka_consumer_keys();
}

std::optional<std::string> librdkafka_name(ClientRole role, std::string_view java_key) {
  for (const auto& [java, librdkafka, conversion] : translations(role)) {
    if (java->name != java_key) continue;
    if (conversion == Conversion::to_kibibytes) return librdkafka->name + ", in KiB";
    return librdkafka->name + (conversion == Conversion::minus_one_to_zero ? ", with 0 for -1" : "");
  }
  return std::nullopt;
}

std::optional<std::string> java_name(ClientRole role, std::string_view librdkafka_key) {
  const Key* key = librdkafka_keys(role).find(librdkafka_key);
  if (key == nullptr) return std::nullopt;
  for (const auto& [java, librdkafka, conversion] : translations(role)) {
    if (librdkafka == key) return java->name + (conversion == Conversion::to_kibibytes ? ", in bytes" : "");
  }
  for (const std::string_view name : {std::string_view(key->name), key->alias}) {
    if (java_keys(role).find(name) != nullptr) return std::string(name);
  }
  return std::nullopt;
}

Assignments to_librdkafka(ClientRole role, Version version, const Assignments& assignments, Remarks remarks) {
  const auto table = translations(role);
  Assignments translated;
  for (auto assignment : assignments) {
    const Key* java = java_keys(role).find(assignment.key);
    const Key* native = librdkafka_keys(role).find(assignment.key);
    const bool is_available = native != nullptr && native->life.contains(version);
    if (java != nullptr && java->role == Role::irrelevant) continue;
    bool renamed = false;
    for (const auto& translation : table) {
      if (translation.java != java || !translation.librdkafka->life.contains(version)) continue;
      renamed = true;
      // A name that both families use gives way to librdkafka's own, more exact one.
      const auto& name = translation.librdkafka->name;
      if (native != nullptr && name != assignment.key && native->alias.empty() && is_named(assignments, name)) continue;
      translated.push_back(translate(assignment, translation, remarks));
    }
    if (renamed) continue;
    if (java == nullptr || is_available) {
      if (java == &java_consumer_keys().offset_reset && trim(assignment.value) == "none") assignment.value = "error";
      translated.push_back(std::move(assignment));
    } else if (assignment.layer != Layer::imposed) {
      remarks.warn(
          {Flaw::foreign_key, assignment.entry.where,
           fmt::format("{} is ignored: librdkafka {} has nothing like it", assignment.entry.key, version.text()),
           "remove it, or use a Java client"});
    }
  }
  return translated;
}

}  // namespace mirrorlab::settings
