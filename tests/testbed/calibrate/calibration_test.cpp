#include "testbed/calibrate/calibration.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <thread>

#include "base/random.hpp"
#include "experiment/client_costs.hpp"
#include "testbed/calibrate/formats.hpp"
#include "testbed/calibrate/least_squares.hpp"
#include "testbed/calibrate/live/rig.hpp"
#include "testbed/calibrate/table.hpp"
#include "testbed/run/runner.hpp"

namespace mirrorlab::calibrate {
namespace {

using settings::ClientFamily;
using settings::Compression;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* one_core = R"(version: 1
duration: 12 s
warmup: 2 s
drain: 0 s
costs: {preset: none}
clusters:
  a: {brokers: 1, kafka: "4.1", topics: {t: {partitions: 1}}}
  b: {brokers: 1, kafka: "4.1"}
loads:
  l: {into: a/t, rate: 0, record_size: 1 kB, backlog: 2000000 records}
pipelines:
  dr: {kind: mirror, from: a, to: b, client: java-4.1, host: {cores: 1}, producer: {linger.ms: 1000, buffer.memory: 500000}}
)";

const std::map<std::string, double> task_costs{{"record", 200e-6}, {"megabyte", 0.1}, {"poll", 1e-3}, {"lz4", 0.15}};
const std::map<std::string, double> network_costs{
    {"send_request", 600e-6}, {"send_megabyte", 0.05}, {"ack_record", 80e-6}};

// The simulated worker has one core and a backlog, so a second of CPU is what it copies in a second.
Measurement simulated(Runner& runner, Bytes size, Count a_poll, Count a_batch, Compression codec) {
  const Bytes batch = 61 + a_batch * (size + 9);
  const auto cpu_a_record = [&](const std::map<std::string, double>& costs) {
    ScenarioSource source{.name = "one-core", .text = one_core};
    source.overrides = {fmt::format("l.record_size={} B", size), fmt::format("dr.consumer.max.poll.records={}", a_poll),
                        fmt::format("dr.producer.batch.size={}", batch + size / 2),
                        fmt::format("dr.producer.compression.type={}", word_for(codec))};
    for (const auto& [name, seconds] : costs)
      source.overrides.push_back(fmt::format("dr.costs.{}={} s", name, seconds));
    return static_cast<double>(size) / number_in(*find_field(runner.run(source).metrics, "dr.throughput")).value_or(0);
  };
  auto all = task_costs;
  all.insert(network_costs.begin(), network_costs.end());
  return {.compression = codec,
          .records = 1,
          .bytes = static_cast<double>(size),
          .polls = ratio(1, a_poll),
          .requests = ratio(1, a_batch),
          .sent_bytes = ratio(batch, a_batch),
          .cpu = cpu_a_record(all),
          .network_cpu = cpu_a_record(network_costs)};
}

// A standard deviation of 5%, on each thread.
Measurements with_noise(std::vector<Measurement> rows, std::uint64_t seed) {
  Random random(seed, "noise");
  for (Measurement& row : rows) {
    const double task = (row.cpu - row.network_cpu) * random.between(0.913, 1.087);
    row.network_cpu *= random.between(0.913, 1.087);
    row.cpu = task + row.network_cpu;
  }
  return {.rows = std::move(rows)};
}

const FittedCost& cost_in(const Calibration& calibration, const std::string& name) {
  return calibration.costs.at(std::ranges::find(calibration.costs, name, &FittedCost::name) -
                              calibration.costs.begin());
}

TEST(Calibration, RecoversKnownCostsFromNoisySimulations) {
  Runner runner;
  std::vector<Measurement> rows;
  for (const Bytes size : {200, 1000, 5000}) {
    for (const auto& [a_poll, a_batch] : {std::pair{2, 2}, {2, 20}, {20, 2}, {20, 20}}) {
      rows.push_back(simulated(runner, size, a_poll, a_batch, Compression::none));
      if (a_batch == 20 && size > 200) rows.push_back(simulated(runner, size, a_poll, a_batch, Compression::lz4));
    }
  }
  constexpr int seeds = 40;
  for (const auto* costs : {&task_costs, &network_costs}) {
    for (const auto& [name, truth] : *costs) {
      int covered = 0;
      double sum = 0;
      for (int seed = 0; seed < seeds; ++seed) {
        const FittedCost cost = cost_in(fit(with_noise(rows, seed)), name);
        const Interval interval = cost.interval.value_or(Interval{});
        EXPECT_NEAR(to_seconds(cost.value), truth, 0.3 * truth) << name << " with seed " << seed;
        EXPECT_LT(to_seconds(interval.high - interval.low), 0.6 * truth) << name;
        covered += to_seconds(interval.low) <= truth && truth <= to_seconds(interval.high) ? 1 : 0;
        sum += to_seconds(cost.value);
      }
      EXPECT_NEAR(sum / seeds, truth, 0.05 * truth) << name;
      EXPECT_GE(covered, 0.85 * seeds) << name;
    }
  }
}

TEST(LeastSquares, PinsAtZeroWhatWouldBeNegative) {
  // Exactly 3 x - y. With y at 0, the best x is the mean of observed / amount.
  const auto solution = solve({{{1, 0}, 3}, {{1, 1}, 2}, {{1, 2}, 1}, {{2, 1}, 5}}, {1, 1});
  EXPECT_NEAR(solution.unknowns[0].value, (3 + 2 + 1 + 2.5) / 4, 1e-6);
  EXPECT_EQ(solution.unknowns[1].value, 0);
}

TEST(LeastSquares, GivesStudentsInterval) {
  const auto solution = solve({{{1}, 9}, {{1}, 10}, {{1}, 11}}, {1});
  EXPECT_NEAR(solution.unknowns[0].value, 10, 1e-6);
  EXPECT_NEAR(solution.unknowns[0].margin.value_or(0), 4.303 / std::sqrt(3), 1e-3);
}

TEST(LeastSquares, NeverLetsNoiseSplitNearlyEqualColumns) {
  const auto solution =
      solve({{{1, 1.01, 0}, 4.2}, {{1, 0.99, 0}, 3.9}, {{1, 1, 0}, 3.7}, {{1, 1.02, 0}, 4}, {{0, 0, 1}, 7}}, {1, 3, 1});
  EXPECT_THAT(solution.tangles, ElementsAre(ElementsAre(0, 1)));
  EXPECT_NEAR(solution.unknowns[0].value, 1, 0.03);
  EXPECT_NEAR(solution.unknowns[1].value, 3, 0.09);
  EXPECT_FALSE(solution.unknowns[0].margin);
  EXPECT_NEAR(solution.unknowns[2].value, 7, 1e-6);
}

Calibration fit_of(const std::string& table, ClientFamily client = ClientFamily::java) {
  return fit(read_table(table, "m.csv", client));
}

// 10 us a record, 2 ms a MB and 100 us a request.
constexpr const char* totals =
    "records,bytes,requests,cpu\n"
    "1e6,100 MB,1000,10.3\n"
    "1e6,100 MB,100000,20.2\n"
    "1e5,1 GB,1000,3.1\n"
    "1e5,1 GB,50000,8\n";

TEST(Calibration, SaysWhatTotalsCannotTellApart) {
  const Calibration calibration = fit_of(totals);
  EXPECT_THAT(calibration.inseparable,
              ElementsAre(ElementsAre("record", "ack_record"), ElementsAre("megabyte", "send_megabyte")));
  const FittedCost& record = cost_in(calibration, "record");
  const FittedCost& callback = cost_in(calibration, "ack_record");
  EXPECT_NEAR(to_seconds(record.value + callback.value), 10e-6, 1e-8);
  EXPECT_NEAR(ratio(record.value.count(), callback.value.count()),
              ratio(record.by_default.count(), callback.by_default.count()), 0.01);
  EXPECT_EQ(cost_in(calibration, "send_request").value, 100us);
  EXPECT_EQ(cost_in(calibration, "poll").value, 0s);
  EXPECT_THAT(calibration.warnings, ElementsAre(HasSubstr("nothing counts what `poll` is paid for")));
  EXPECT_THAT(calibration.unmeasured,
              ElementsAre("gzip", "snappy", "lz4", "zstd", "decompress", "broker_request", "broker_megabyte"));
}

TEST(Calibration, OneMeasurementOnlyScalesTheDefaults) {
  const Calibration calibration = fit_of("records,bytes,polls,requests,cpu\n1e6,1 GB,2000,60000,30\n");
  EXPECT_THAT(calibration.inseparable, ElementsAre(testing::SizeIs(6)));
  EXPECT_NEAR(calibration.residuals.at(0).error(), 0, 1e-3);
  EXPECT_THAT(calibration.warnings, ElementsAre(HasSubstr("a close fit proves nothing")));
}

TEST(Calibration, AHeldOutRowIsJudgedButHasNoSay) {
  const Calibration calibration = fit_of(
      "broker_requests,broker_bytes,broker_cpu,held_out\n1000,1 GB,1.1\n1e4,1 MB,1.001\n1e4,1 GB,2\n1e4,1 GB,4,yes\n");
  EXPECT_EQ(cost_in(calibration, "broker_request").value, 100us);
  EXPECT_EQ(cost_in(calibration, "broker_megabyte").value, 1ms);
  EXPECT_NEAR(calibration.residuals.back().error(), -0.5, 1e-6);
  EXPECT_THAT(calibration.warnings, ElementsAre(HasSubstr("missed by more than 25% in 1 measurement")));
}

TEST(Calibration, LooksForTheCodecOnTheThreadThatRunsIt) {
  const std::string plain =
      "records,bytes,sent_bytes,compression,cpu,network_cpu\n1e6,1 MB,,,2.002,1.001\n1000,1 GB,,,2.002,1.001\n";
  EXPECT_EQ(cost_in(fit_of(plain + "1000,1 GB,1 GB,zstd,7.002,1.001\n"), "zstd").value, 5ms);
  EXPECT_EQ(cost_in(fit_of(plain + "1000,1 GB,1 GB,zstd,7.002,6.001\n", ClientFamily::librdkafka), "zstd").value, 5ms);
}

TEST(Table, ReadsAsSpreadsheetsSaveIt) {
  const auto table = read_table(
      "\xEF\xBB\xBFMy runs\r\nName;Records;Bytes (MB);CPU [ms];Held out;polls ;Note\r\n\r\n# first\r\n"
      "\"a;b\";1 000 000;2,5;1500;FALSE;7;x\r\n",
      "m.csv", ClientFamily::java);
  const Measurement& row = table.rows.at(0);
  EXPECT_EQ(std::tie(row.name, row.records, row.bytes, row.sent_bytes, row.cpu, row.polls, row.held_out),
            std::tuple("a;b", 1e6, 2.5e6, 2.5e6, 1.5, 7, false));
  EXPECT_THAT(table.warnings, ElementsAre(HasSubstr("m.csv:2: the column 'Note' is not used")));
  EXPECT_EQ(table_of(read_table(table_of(table), "again.csv", ClientFamily::java)), table_of(table));
}

TEST(Table, RefusesWhatWouldBeMisread) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "m.csv:1: no row names the column cpu"},
      {"records,bytes,cpu\n", "m.csv:1: no row is there to be fitted"},
      {"records,cpu,cpu\n", "two columns are named 'cpu'"},
      {"records,cpu\n1,2\n", "m.csv:2: this row has cpu but no bytes"},
      {"records,bytes,cpu\n1,2,\n", "neither cpu nor broker_cpu"},
      {"records,bytes,cpu\n1,2,3,4\n", "4 cells under a header of 3"},
      {"records,bytes,cpu\n1,2,-3\n", "is negative"},
      {"records,bytes,cpu\n1,2,nan\n", "is not a time"},
      {"records,bytes,cpu\n1,2,80%\n", "is not a time"},
      {"records (1000s),bytes,cpu\n1,2,3\n", "is not a number"},
      {"records,bytes,cpu\n0,2,3\n", "records is 0"},
      {"records,bytes,cpu\n1,2,\"3\n", "never closed"},
      {"records,bytes,cpu,polls\n1,2,3,4\n1,2,3\n", "m.csv:3: this row has cpu but no polls"},
      {"records,bytes,cpu,network_cpu\n1,2,3,3\n", "network_cpu is not less than cpu"},
      {"records,bytes,cpu,compression\n1,2,3,lz4\n", "no sent_bytes"},
      {"records,bytes,cpu,compression\n1,2,3,zsdt\n", "zstd"},
      {"records,bytes,cpu,client\n1,2,3,librdkafka\n", "add --replicator mirrorlab"},
      {"records,bytes,cpu\n1,2,3e6\n", "check the units"},
  };
  for (const auto& [table, complaint] : cases) {
    try {
      fit_of(table);
      ADD_FAILURE() << table;
    } catch (const InputError& error) {
      EXPECT_THAT(error.diagnostic().text(), HasSubstr(complaint));
    }
  }
}

TEST(Calibration, TheDefaultsAreTheFitOfTheKeptMeasurements) {
  for (const ClientFamily client : {ClientFamily::java, ClientFamily::librdkafka}) {
    const auto file = fmt::format(MIRRORLAB_SOURCE_DIR "/fidelity/costs/{}.csv", mirrorlab::name_of(client));
    const Calibration calibration = fit_of(read_file(file, {}), client);
    EXPECT_THAT(calibration.inseparable, IsEmpty());
    EXPECT_THAT(calibration.unmeasured, IsEmpty());
    for (const FittedCost& cost : calibration.costs)
      EXPECT_NEAR(ratio(cost.by_default.count(), cost.value.count()), 1, 0.05) << cost.name << " of " << file;
  }
}

Scenario with_preset(const std::string& preset, const std::string& client) {
  ScenarioSource source{.name = "one-core", .text = one_core, .files = {{"c.yaml", preset}}};
  source.text.replace(source.text.find("preset: none"), 12, "preset: c.yaml");
  source.overrides = {"dr.client=" + client};
  return read_scenario(source);
}

TEST(Preset, LoadsForItsOwnClientOnly) {
  Calibration calibration = fit_of(totals);
  calibration.source = "a \"b\": #c\n\xff";
  const Costs java = with_preset(preset_of(calibration), "java-4.1").pipelines[0].costs;
  EXPECT_EQ(java.send_request, 100us);
  EXPECT_EQ(java.gzip, default_costs().gzip);
  const Scenario other = with_preset(preset_of(calibration), "librdkafka-2.0");
  EXPECT_EQ(other.pipelines[0].costs.send_request, default_costs(ClientFamily::librdkafka).send_request);
  EXPECT_THAT(other.warnings, Contains(HasSubstr("c.yaml:3: these costs are a java client's")));
}

TEST(Live, TellsThreadsApartByName) {
  const ThreadTimes before(getpid());
  std::jthread([&] {
    pthread_setname_np(pthread_self(), "kafka-producer-");
    for (timespec used{}; used.tv_nsec < 30'000'000;) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    const ThreadTimes after(getpid());
    EXPECT_GE(after.since(before, "kafka-producer"), 0.03);
    EXPECT_GE(after.since(before), after.since(before, "kafka-producer"));
    EXPECT_EQ(after.since(before, "rdk:"), 0);
  }).join();
}

TEST(Live, KeepsSourcesAndCopiesOnDifferentBrokers) {
  const Scenario scenario = rig_scenario({});
  EXPECT_THAT(scenario.warnings, IsEmpty());
  EXPECT_EQ(scenario.clusters.at(0).topics.size(), 2 * flows().size());
  for (const Topic& topic : scenario.clusters[0].topics) {
    const int broker = topic.name.find('.') == std::string::npos ? 0 : 1;
    EXPECT_EQ(topic.assignment, std::vector(partitions_a_topic, std::vector{broker})) << topic.name;
  }
}

}  // namespace
}  // namespace mirrorlab::calibrate
