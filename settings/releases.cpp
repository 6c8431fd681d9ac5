#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "settings/broker_config.hpp"
#include "settings/catalogue/key.hpp"
#include "settings/client_config.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

constexpr Version oldest_kafka{0, 11};
constexpr Version newest_kafka{4, 1, Version::last_patch};
constexpr Version oldest_librdkafka{2, 0};
constexpr Version librdkafka_past_the_model{3, 0};
constexpr Version newest_librdkafka{2, 10, Version::last_patch};

// The last minor release of Kafka 0, 1, 2 and 3.
constexpr std::array last_minor{11, 1, 8, 9};

Version runs_as(Version newest, std::string_view product, Version asked, const Location& where, Warnings& warnings) {
  warn(warnings, where,
       fmt::format("{} {} is newer than any that is modelled, so it runs as {}", product, asked.text(), newest.text()),
       "");
  return newest;
}

void require_at_least(Version oldest, std::string_view product, Version asked, const Location& where) {
  if (asked >= oldest) return;
  throw InputError(where, fmt::format("{} {} is older than any that is modelled", product, asked.text()),
                   fmt::format("use {} or later", release_name(oldest)));
}

Version modelled_kafka(Version version, const Location& where, Warnings& warnings) {
  require_at_least(oldest_kafka, "Kafka", version, where);
  if (version > newest_kafka) return runs_as(newest_kafka, "Kafka", version, where, warnings);
  if (version.major < std::ssize(last_minor) && version.minor > last_minor.at(version.major)) {
    throw InputError(
        where, fmt::format("there is no Kafka {}", version.text()),
        fmt::format("use a real release; that series ends at {}.{}", version.major, last_minor.at(version.major)));
  }
  return version;
}

}  // namespace

Version newest_kafka_version() { return newest_kafka; }

Client newest_client() { return {ClientFamily::java, newest_kafka}; }

Version parse_kafka_version(std::string_view text, const Location& where, Warnings& warnings) {
  const auto version = Version::parse(text);
  if (!version) {
    throw InputError(where, fmt::format("\"{}\" is not a Kafka version", text), "write it as \"3.9\" or \"3.9.1\"");
  }
  return modelled_kafka(*version, where, warnings);
}

Client parse_client(std::string_view name, const Location& where, Warnings& warnings) {
  const auto dash = name.find('-');
  const auto family = lowercase(trim(name.substr(0, dash)));
  const auto version = dash == std::string_view::npos ? std::nullopt : Version::parse(name.substr(dash + 1));
  if (!version || (family != "java" && family != "librdkafka")) {
    throw InputError(where, fmt::format("\"{}\" is not a client", name),
                     "write java-X.Y, java-X.Y.Z or librdkafka-X.Y, as in java-3.9");
  }
  if (family == "java") return {ClientFamily::java, modelled_kafka(*version, where, warnings)};
  require_at_least(oldest_librdkafka, "librdkafka", *version, where);
  if (*version < librdkafka_past_the_model) return {ClientFamily::librdkafka, *version};
  return {ClientFamily::librdkafka, runs_as(newest_librdkafka, "librdkafka", *version, where, warnings)};
}

}  // namespace mirrorlab::settings
