#include "base/text.hpp"
#include "experiment/quantity.hpp"
#include "settings/broker_config.hpp"
#include "testbed/check/setup/kafka/reading.hpp"

namespace mirrorlab::check {
namespace {

double count_in(const std::optional<std::string>& text, const char* option) {
  constexpr std::int64_t most = 10'000'000;
  return text ? static_cast<double>(parse_whole(*text, {option}, 1, most)) : unknown;
}

// As a quantity, or as -Xmx takes it.
double heap_in(std::string text) {
  const auto lower = lowercase(text);
  if ((lower.ends_with('g') || lower.ends_with('m')) && parse_integer(text.substr(0, text.size() - 1))) {
    text.replace(text.size() - 1, 1, lower.ends_with('g') ? "GiB" : "MiB");
  }
  const auto heap = parse_bytes(text, {"--heap"});
  if (heap < MiB) throw InputError({"--heap"}, "no worker runs in a heap this small", "give a size such as 4 GiB");
  return static_cast<double>(heap);
}

}  // namespace

std::optional<Version> Stated::java_version() const { return client && client->is_java() ? client->version : kafka; }

// The keys of releases that are newer than the newest modelled are known too, so a version is kept as it is given.
Stated parse_options(const Options& options) {
  Stated stated{.is_cdc = options.kind == "cdc"};
  settings::Warnings only_for_simulations;
  if (options.kafka) {
    settings::parse_kafka_version(*options.kafka, {"--kafka"}, only_for_simulations);
    stated.kafka = Version::parse(*options.kafka);
  }
  if (options.client) {
    stated.client = settings::parse_client(*options.client, {"--client"}, only_for_simulations);
    stated.client->version = Version::parse(options.client->substr(options.client->find('-') + 1)).value_or(Version{});
  }
  const auto dialect = options.dialect.value_or("apache");
  if (dialect != "apache" && dialect != "srm") {
    throw InputError({"--dialect"}, "'" + dialect + "' is not a dialect", "give apache or srm");
  }
  if (dialect == "srm") stated.dialect = settings::Dialect::srm;
  stated.workers = count_in(options.workers, "--workers");
  stated.cores = count_in(options.cores, "--cores");
  stated.partitions = count_in(options.partitions, "--partitions");
  if (options.heap) stated.heap = heap_in(*options.heap);
  return stated;
}

}  // namespace mirrorlab::check
