#include <fmt/core.h>

#include <cmath>

#include "experiment/client_costs.hpp"
#include "experiment/metrics.hpp"
#include "experiment/quantity.hpp"
#include "experiment/result_json.hpp"
#include "tests/experiment/support.hpp"

namespace mirrorlab {
namespace {

using testing::HasSubstr;

TEST(Quantity, ReadsEachUnit) {
  EXPECT_EQ(parse_duration("140ms", {}), 140ms);
  EXPECT_EQ(parse_duration(" 1.5 min ", {}), 90s);
  EXPECT_EQ(parse_duration("3\u00a0\u00b5s", {}), 3us);
  EXPECT_EQ(parse_duration("2d", {}), 48h);
  EXPECT_EQ(parse_duration("0", {}), 0s);
  EXPECT_EQ(parse_bytes("1 kB", {}), 1000);
  EXPECT_EQ(parse_bytes("1.5KiB", {}), 1536);
  EXPECT_EQ(parse_rate("1 Gbit/s", {}), 125e6);
  EXPECT_EQ(parse_rate("8 Mbps", {}), 1e6);
  EXPECT_DOUBLE_EQ(parse_rate("3.6 GB/h", {}), 1e6);
  EXPECT_EQ(parse_load_rate("2e3 records/s", {}).records(100), 2000);
  EXPECT_EQ(parse_load_rate("2 kB/s", {}).records(100), 20);
  EXPECT_EQ(parse_volume("7 records", {}).records(100), 7);
  EXPECT_EQ(parse_share("0.1%", {}), 0.001);
  EXPECT_EQ(parse_whole("1e3", {}, 0, 1000), 1000);
}

TEST(Quantity, RefusesWhatItWouldHaveToGuess) {
  for (const auto* text :
       {"", "5", "5 m", "5 MB", "-1 s", "nan s", "inf s", "1e999 s", "1e30 d", "1,5 s", "1 s 2 ms"}) {
    EXPECT_THAT(complaint([&] { parse_duration(text, {"f", 3}); }), testing::StartsWith("f:3: ")) << text;
  }
  for (const auto* text : {"1 Mb/s", "1 mb/s", "1 MB", "1 Mbps/s", "5 records/s"}) {
    EXPECT_THAT(complaint([&] { parse_rate(text, {}); }), HasSubstr("is not a rate")) << text;
  }
  for (const auto* text : {"1.5", "11", "0", "0x2", "99999999999999999999"}) {
    EXPECT_THAT(complaint([&] { parse_whole(text, {}, 1, 10); }), HasSubstr("from 1 to 10")) << text;
  }
}

Result sample_result() {
  return {.scenario = "s.yaml",
          .seed = UINT64_MAX,
          .versions = {{"primary", "3.10"}},
          .metrics = {{"dr.lost", 0},
                      {"dr.rpo_max", 0.1 + 0.2},
                      {"dr.throughput", 2e6},
                      {"dr.keeps_up", true},
                      {"dr.bottleneck", "none"},
                      {"dr.drain_time", {}}},
          .explanations = {{"dr", "It \"kept\" up.\n"}},
          .events = {{30, "broker_crash", "backup/1", "killed"}},
          .tables = {{"dr.topics", {{{"topic", "a.b"}, {"lost", 3}}}}, {"dr.tasks", {}}},
          .timeline = {{"time", {0, 1}}, {"dr.lag", {NAN, 2.5}}},
          .warnings = {"a warning"},
          .not_modelled = {"TLS"},
          .run = {121, 0.4, 250000}};
}

bool met(const Expectation& expectation) { return judge({expectation}, sample_result()).at(0).met; }

TEST(Judge, HoldsValuesAndBounds) {
  EXPECT_TRUE(met({.metric = "dr.lost", .equals = 0}));
  EXPECT_FALSE(met({.metric = "dr.lost", .equals = 1}));
  EXPECT_TRUE(met({.metric = "dr.throughput", .equals = 2'000'000}));
  EXPECT_TRUE(met({.metric = "dr.rpo_max", .min = 0.3, .max = 0.3}));
  EXPECT_FALSE(met({.metric = "dr.rpo_max", .max = 0.299999999}));
  EXPECT_FALSE(met({.metric = "dr.rpo_max", .min = 0.300000001}));
  EXPECT_FALSE(met({.metric = "dr.keeps_up", .equals = false}));
  EXPECT_TRUE(met({.metric = "dr.bottleneck", .equals = "none"}));
  EXPECT_TRUE(met({.metric = "dr.topics[a.b].lost", .equals = 3}));
  EXPECT_FALSE(met({.metric = "dr.topics[a].lost", .equals = 3}));
}

TEST(Judge, WhatDidNotOccurMeetsOnlyNull) {
  EXPECT_TRUE(met({.metric = "dr.drain_time", .equals = Value{}}));
  EXPECT_FALSE(met({.metric = "dr.drain_time", .max = 1e9}));
  EXPECT_FALSE(met({.metric = "dr.drain_time", .min = 0}));
  EXPECT_FALSE(met({.metric = "dr.lost", .equals = Value{}}));
  EXPECT_FALSE(met({.metric = "dr.unmeasured", .equals = Value{}}));
}

TEST(ResultJson, LosesNothing) {
  auto result = sample_result();
  result.expectations =
      judge({{.metric = "dr.drain_time", .equals = Value{}}, {.metric = "dr.lost", .min = 1}}, result);
  const auto json = to_json(result);
  EXPECT_THAT(json, HasSubstr(R"("passed":false)"));
  EXPECT_THAT(json, HasSubstr(R"({"metric":"dr.lost","met":false,"actual":0,"min":1.0})"));
  EXPECT_THAT(json, HasSubstr(R"("dr.lag":[null,2.5])"));

  const auto again = result_from_json(json);
  EXPECT_EQ(to_json(again), json);
  EXPECT_EQ(again.metrics, result.metrics);
  EXPECT_EQ(again.seed, UINT64_MAX);
  EXPECT_TRUE(again.expectations.at(0).expectation.equals.has_value());
  EXPECT_TRUE(std::isnan(again.timeline.at(1).values.at(0)));
}

TEST(ResultJson, SurvivesBadBytesAndRefusesOtherJson) {
  const Result result{.warnings = {"caf\xE9!"}};
  EXPECT_EQ(result_from_json(to_json(result)).warnings.at(0), "caf\uFFFD!");
  for (const auto* text : {"", "[]", R"({"version": 1})", R"({"version": 2})"}) {
    EXPECT_THROW(result_from_json(text), RunError) << text;
  }
}

TEST(Metrics, AreShownWithTheirUnits) {
  EXPECT_EQ(format_metric("dr.lost", 1234567), "1,234,567");
  EXPECT_EQ(format_metric("dr.topics[a.b].rpo_max", 0.25), "250 ms");
  EXPECT_EQ(format_metric("dr.throughput", 2e6), "2 MB/s");
  EXPECT_EQ(format_metric("dr.cpu_peak", 0.5), "50%");
  EXPECT_EQ(format_metric("dr.lag_growth", -1e-9), "0 records/s");
  EXPECT_EQ(format_metric("backup.purgatory_memory_peak", 2000), "2 kB");
  EXPECT_EQ(format_metric("dr.drain_time", {}), "none");
  EXPECT_EQ(metrics_of(MetricOwner::topic_row).size(), 15);
}

TEST(Costs, TheManualListsEachOne) {
  const auto manual = read_file(MIRRORLAB_SOURCE_DIR "/docs/scenario.md", {});
  std::string table = "|---|---|---|---|---|---|\n";
  for (const auto& cost : named_costs()) {
    const auto other = default_value(cost, settings::ClientFamily::librdkafka);
    table += fmt::format("| `{}` | {} | {} | {} | {} | {} |\n", cost.name, cost.default_value,
                         other == cost.default_value ? "" : other, name_of(cost.origin),
                         cost.owner == CostOwner::broker ? "cluster" : "pipeline", cost.meaning);
  }
  EXPECT_TRUE(manual.find(table + "\n") != std::string::npos) << "docs/scenario.md should hold:\n" << table;
}

TEST(Costs, EachMemberHasOneName) {
  EXPECT_EQ(named_costs().size() * sizeof(Duration), sizeof(Costs));
  for (const auto& cost : named_costs()) {
    EXPECT_EQ(std::ranges::count(named_costs(), cost.member, &NamedCost::member), 1) << cost.name;
  }
}

TEST(Source, TravelsWithAnyBytes) {
  using namespace std::string_literals;
  const ScenarioSource source{"a:1", "3:\0\xFF"s, {"", "x=1"}, {{"f", "\0"s}, {"g", ""}}, "folder", true};
  const auto bytes = encode(source);
  const auto again = decode_source(bytes);
  EXPECT_EQ(std::tie(again.name, again.text, again.overrides, again.files, again.bundled),
            std::tie(source.name, source.text, source.overrides, source.files, source.bundled));
  EXPECT_EQ(again.folder, std::nullopt);
  for (std::size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(decode_source(bytes.substr(0, size)), RunError);
}

TEST(Source, NamesFilesAlikeOnBothSidesOfThePipe) {
  const ScratchFolder folder;
  folder.write("plans/s.yaml", edited("brokers: 3\n", "brokers: 3\n    config_file: server.properties\n"));
  folder.write("plans/server.properties", "\nmin.insync.replicas=2\n");
  folder.write("mine.properties", "num.replica.fetchers=4\n");
  auto source = open_scenario("plans/s.yaml");
  source.overrides = {"backup.config_file=mine.properties"};
  const auto here = read_scenario(source);
  std::filesystem::remove_all("plans");
  std::filesystem::remove("mine.properties");
  auto sent = decode_source(encode(source));
  for (const auto& scenario : {here, read_scenario(sent)}) {
    EXPECT_EQ(scenario.clusters[0].config.origins.at("min.insync.replicas").where.text(), "plans/server.properties:2");
    EXPECT_EQ(scenario.clusters[1].config.origins.at("num.replica.fetchers").where.text(), "mine.properties:1");
  }
}

TEST(Source, SaysWhyAFileCannotBeRead) {
  const ScratchFolder folder;
  EXPECT_THAT(complaint([] { open_scenario("absent.yaml"); }), HasSubstr("neither a file nor a bundled scenario"));
  EXPECT_THAT(complaint([] { read_file("absent", {"s", 2}); }), HasSubstr("s:2: cannot read 'absent': No such file"));
  EXPECT_THAT(complaint([] { read_file(".", {}); }), HasSubstr("it is a folder"));
  folder.write("huge", "");
  std::filesystem::resize_file("huge", 33 * MiB);
  EXPECT_THAT(complaint([] { read_file("huge", {}); }), HasSubstr("larger than 32 MiB"));
}

TEST(Source, BundlesEveryScenarioWithItsFiles) {
  const ScratchFolder elsewhere;
  std::error_code no_folder;
  Strings on_disk;
  for (const auto& file : std::filesystem::directory_iterator(MIRRORLAB_SOURCE_DIR "/scenarios", no_folder)) {
    if (file.path().extension() == ".yaml") on_disk.push_back(file.path().stem());
  }
  Strings bundled;
  for (const auto& entry : bundled_scenarios()) {
    auto source = open_scenario(entry.name);
    EXPECT_EQ(source.text, read_file(MIRRORLAB_SOURCE_DIR "/scenarios/" + entry.name + ".yaml", {}));
    EXPECT_EQ(read_scenario(source).description, entry.description);
    bundled.push_back(entry.name);
  }
  EXPECT_THAT(bundled, testing::UnorderedElementsAreArray(on_disk));
}

}  // namespace
}  // namespace mirrorlab
