// Targets that take a user's text all the way to a scenario or to findings. No source has a folder, so that no input
// can make them open a file.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "experiment/in_effect.hpp"
#include "experiment/source.hpp"
#include "settings/aerospike/conf.hpp"
#include "settings/aerospike/statistics.hpp"
#include "testbed/check/output.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/testbed/check/fixture.hpp"

namespace mirrorlab::fuzz {
namespace {

constexpr const char* two_clusters = R"(version: 1
duration: 1 min
clusters:
  A:
    brokers: 3
    topics:
      orders: {partitions: 2, config: {retention.ms: 60000}}
      events: {count: 2}
  B: {brokers: 3}
)";

void require_sane(const Load& load) {
  double shares = 0;
  for (const LoadShare& share : load.shares) shares += share.share;
  require(std::abs(shares - 1) < 1e-6, "a load's shares add up to 1");
  require(load.record_size > 0 && load.backlog >= 0 && load.backlog_age >= 0s, "a load's sizes are positive");
  for (const RateStep& step : load.steps)
    require(std::isfinite(step.records_per_second) && step.records_per_second >= 0, "a load's rates are finite");
}

void require_sane(const Cluster& cluster) {
  for (const Topic& topic : cluster.topics) {
    require(!topic.assignment.empty(), "a topic has a partition");
    for (const auto& holders : topic.assignment) {
      const auto exists = [&](int broker) { return broker >= 0 && broker < cluster.brokers; };
      require(!holders.empty() && std::ranges::all_of(holders, exists), "a partition lies on its cluster's brokers");
    }
  }
}

void read(ScenarioSource source) {
  const Scenario scenario = read_scenario(source);
  for (const Load& load : scenario.loads) require_sane(load);
  for (const Cluster& cluster : scenario.clusters) require_sane(cluster);
  settings_in_effect(scenario);
}

// The input is the file named `input`.
void read_with_file(const std::string& input, std::vector<std::string> overrides) {
  read({.name = "fuzz.yaml", .text = two_clusters, .overrides = std::move(overrides), .files = {{"input", input}}});
}

void scenario(const std::string& input) { read({.name = "fuzz.yaml", .text = input, .bundled = true}); }

// One --set a line.
void overrides(const std::string& input) {
  ScenarioSource source{.name = "fuzz.yaml", .text = two_clusters, .overrides = split(input, '\n')};
  source.text += R"(  primary: {brokers: 3, topics: {orders: {partitions: 2}}}
  backup: {brokers: 3, site: west}
links: {wan: {between: [east, west], rtt: 1 ms, bandwidth: 1 Gbit/s}}
loads:
  traffic: {into: primary/*, rate: 1 MB/s, record_size: 1 kB}
  writes: {into: ship, rate: 1 MB/s, record_size: 1 kB}
pipelines:
  dr: {kind: mirror, from: primary, to: backup, site: west}
  job: {kind: spark, from: primary/orders, site: east, batch_interval: 1 s}
  ship: {kind: xdr, site: east, destinations: {first: {site: west}}}
faults: {crash: {kind: broker_crash, where: backup/1, at: 1 s, for: 1 s}}
)";
  source.overrides.insert(source.overrides.begin(), {"A=null", "B=null", "primary.site=east"});
  read(source);
}

const char* client_for(const std::string& input) {
  return chosen_by(input, {"java-2.4", "java-3.0.0", "java-3.9", "java-4.1", "librdkafka-2.3"});
}

void mirror(const std::string& input) {
  read_with_file(input, {fmt::format("pipelines.dr={{kind: mirror, from: A, to: B, config_file: input, client: {}, "
                                     "dialect: {}}}",
                                     client_for(input), chosen_by(input, {"apache", "apache", "srm"}))});
}

void producer(const std::string& input) {
  read_with_file(input, {fmt::format("pipelines.cdc={{kind: cdc, to: A/orders, config_file: input, client: {}}}",
                                     client_for(input))});
}

void broker(const std::string& input) {
  read_with_file(input, {"A.config_file=input", fmt::format("A.kafka={}", chosen_by(input, {"0.11", "2.8", "4.1"}))});
}

void spark(const std::string& input) {
  read_with_file(input, {"pipelines.job={kind: spark, from: A/orders, batch_interval: 1 s, config_file: input}",
                         fmt::format("job.spark={}", chosen_by(input, {"1.6", "2.4", "3.1", "3.5", "4.1"})),
                         fmt::format("job.receivers={}", input.size() % 2)});
}

void jvm_options(const std::string& input) {
  read_with_file("", {"pipelines.job={kind: spark, from: A/orders, batch_interval: 1 s, spark: '3.5'}",
                      fmt::format("job.jdk={}", chosen_by(input, {8, 11, 14, 17, 21, 25})),
                      "job.config.spark.executor.extraJavaOptions=" + input});
}

void aerospike(const std::string& input) {
  settings::aerospike::read_conf(input, "input");
  read_with_file(input, {"pipelines.ship={kind: xdr, workers: 2, config_file: input, destinations: {west: {}}}",
                         fmt::format("ship.aerospike={}", chosen_by(input, {"4.0", "4.6", "4.9"}))});
}

void asinfo(const std::string& input) {
  const auto statistics = settings::aerospike::read_statistics(input, "input");
  require(!statistics.samples.empty(), "statistics have a sample");
  check::to_json(check::check_files({.files = {{"input", input}}, .options = {.kind = "asinfo"}}));
}

void topic_table(const std::string& input) { read_with_file(input, {"A.topics_file=input"}); }

void calibration(const std::string& input) {
  read({.name = "fuzz.yaml",
        .text = two_clusters,
        .overrides = {"costs.preset=input.yaml", "pipelines.dr={kind: mirror, from: A, to: B}"},
        .files = {{"input.yaml", input}}});
}

// Whether the password is nowhere but where anyone would take it for one.
bool is_plainly_secret(std::string input) {
  static const RE2 line(R"((?m)^[\w.>-]*\.password ?= ?hunter2$)");
  RE2::GlobalReplace(&input, line, "");
  return input.find("hunter2") == std::string::npos && input.find('\\') == std::string::npos;
}

void require_sound(const check::Finding& finding, const std::string& input) {
  static const RE2 no_number(R"((?i)\b(nan|inf)\b)");
  const Diagnostic said{finding.where, finding.message, finding.fix};
  require_helpful(said);
  require(finding.where.line <= std::ranges::count_if(input, [](char letter) { return letter <= '\r'; }) + 1,
          "a finding's line is in its file", said.text());
  require(!RE2::PartialMatch(said.text(), no_number) || RE2::PartialMatch(input, "(?i)nan|inf"),
          "a finding's figures are numbers", said.text());
}

// The input is a case of a rule's fixture.
void findings(const std::string& input) {
  for (const auto& each : check::cases_in(input)) {
    const auto report = check::check_files(each.request);
    for (const auto& finding : report.findings) require_sound(finding, input);
    const auto all = check::to_text(report, true, {}) + check::to_json(report) + check::to_sarif(report);
    require(all.find("hunter2") == std::string::npos || !is_plainly_secret(input), "no secret is shown", all);
  }
}

}  // namespace

std::vector<Target> config_targets() {
  return {{"scenario", scenario, R"((?ms)^version: 1$.*^duration:)"},
          {"set", overrides,
           R"(\A(dr|job|ship|primary|backup|traffic|writes|wan|crash|faults|expect|costs)\.[\w.\[\]-]+=[^\n]*\z)"},
          {"mirror", mirror, R"((?s)\A[^=].*(\nA->B|connector\.class|kind: KafkaMirrorMaker2))"},
          {"producer", producer, R"((?m)\A([^=].*\n)*(acks|retries|linger\.ms|batch\.size) ?=.*\n)"},
          {"broker", broker, R"((?m)\A([^=].*\n)*(log|replica|num|min)\.[\w.]+ ?=.*\n)"},
          {"spark", spark, R"((?m)\A([^=].*\n)*spark\.\w.*\n)"},
          {"jvm", jvm_options, R"(\A-X[^\n]*\z)", {"-XX:+UseG1GC -Dname=\"a b\" -XX:MaxPermSize=1g -verbose:gc"}},
          {"aerospike", aerospike, R"((?m)\A([^=].*\n)*(xdr|service|namespace \w+) \{$)"},
          {"asinfo", asinfo, R"((?m)\A([^=].*\n)*(.*;)?(xdr|dlog|dc)_\w+ ?[=:])"},
          {"topic-table", topic_table, R"((?i)\A(.*\n){0,2}"?topic[\w "]*[,;\t])"},
          {"calibration", calibration, R"(\Aversion: \d\n(description|client|costs):.*\n(client|costs|  \w+):)"},
          {"check", findings, R"(\A== )"}};
}

}  // namespace mirrorlab::fuzz
