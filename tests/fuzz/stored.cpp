// Targets that read what a program wrote: Mirrorlab itself, or one of Kafka's.
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "experiment/result_json.hpp"
#include "experiment/saved_result.hpp"
#include "replicator/live/mirror/offsets_topic.hpp"
#include "testbed/calibrate/table.hpp"
#include "testbed/init/fleet.hpp"
#include "testbed/lab/worker_log.hpp"
#include "testbed/run/packed.hpp"
#include "testbed/sweep/table.hpp"
#include "tests/fuzz/target.hpp"

namespace mirrorlab::fuzz {
namespace {

// What `read` makes of the input is written, and that must come out the same once it is read and written again.
template <typename Read, typename Write>
void require_round_trip(const std::string& input, const Read& read, const Write& write) {
  const std::string written = write(read(input));
  std::string again;
  try {
    again = write(read(written));
  } catch (const std::exception& error) {
    again = error.what();
  }
  require(again == written, "what is written reads back", written + "\n" + again);
}

void result(const std::string& input) {
  require_round_trip(
      input, [](const std::string& bytes) { return read_saved_result(bytes, "input"); }, to_json);
}

// No user writes this format, so its reader refuses with RunError.
void packed(const std::string& input) {
  try {
    require_round_trip(input, unpack, pack);
  } catch (const RunError&) {
  }
}

void sweep_file(const std::string& input) {
  const auto read = [](const std::string& bytes) { return sweep::read_csv(bytes, "input"); };
  require_round_trip(input, read, [](const sweep::Rows& table) {
    std::string text = sweep::csv_header(table);
    for (const auto& row : table.rows) text += sweep::csv_line(table, row);
    return text;
  });
}

void measurements(const std::string& input) {
  const auto table = calibrate::read_table(input, "input", settings::ClientFamily::java);
  for (const auto& row : table.rows) {
    require(std::isfinite(row.records + row.bytes + row.cpu + row.broker_cpu), "measurements are finite");
    require(row.cpu > 0 || row.broker_cpu > 0, "a measurement has a time");
  }
  calibrate::table_of(table);
}

void require_sane(const init::Fleet& fleet) {
  for (const auto& topic : fleet.topics) {
    require(topic.partitions > 0, "a topic has a partition");
    require(topic.holders.empty() || std::ssize(topic.holders) == topic.partitions, "each partition has its brokers");
    require(std::ranges::none_of(topic.holders, &std::vector<int>::empty), "a partition has a broker");
    require(std::ranges::all_of(topic.rates, [](double rate) { return std::isfinite(rate); }), "rates are finite");
  }
}

// Either of the files from which `init` learns a cluster's topics.
void topic_listing(const std::string& input) {
  require_sane(init::is_description(input) ? init::read_description(input, "input") : init::read_table(input, "input"));
}

void offset_record(const std::string& input) {
  const auto next = live::next_offset_in(input);
  if (!next) return;
  require(*next >= 0 && live::next_offset_in(live::offset_value(*next)) == next, "an offset reads back");
  require(*next > 0 || input.find('-') != std::string::npos, "only a negative offset means the log's start");
}

void worker_log(const std::string& input) {
  for (const auto& sign : lab::WorkerLog().read(split(input, '\n'))) lab::budget_in(sign.error);
}

Result some_result() {
  return {.versions = {{"dr", "java-4.1"}},
          .metrics = {{"dr.lost", Count{0}}, {"dr.rpo_max", 1.5}, {"dr.keeps_up", true}, {"dr.drain_time", {}}},
          .expectations = {{{"dr.lost", Value{Count{0}}, 0, 1}, Count{0}, true}},
          .explanations = {{"dr", "It keeps up.\n"}},
          .events = {{1, "link_cut", "wan", "The link goes silent"}},
          .tables = {{"dr.tasks", {{{"task", Count{0}}}}}},
          .timeline = {{"time", {0, 1}}},
          .warnings = {"a warning"}};
}

}  // namespace

std::vector<Target> stored_targets() {
  const ScenarioSource source{"name", "version: 1", {"seed=2"}, {{"file", "acks=1"}}, "folder", true};
  return {{"result", result, R"(\A\{\s*"version": ?1,\s*"backend")", {to_json(some_result())}},
          {"packed", packed, R"(\Amirrorlab scenario)", {pack(source)}},
          {"sweep-file", sweep_file, R"(seed,passed,error.*fingerprint\r?\n)"},
          {"measurements", measurements, R"(\A(.*\n){0,2}.*records.*[,;\t]cpu.*\n)"},
          {"topic-listing", topic_listing, R"((?i)PartitionCount:|\A"?topic[\w "]*[,;\t].*\n)"},
          {"offset", offset_record, R"(\A\{"offset")", {live::offset_value(42)}},
          {"worker-log",
           worker_log,
           R"(WorkerSourceTask\{|Config values:|\A\{"kind")",
           {"ProducerConfig values:\nclient.id = subscription-1\n\n"
            R"({"kind": "commit", "task": 1, "took": 0.5, "records": 2, "batches_retried": 3, "error": ""})"}}};
}

}  // namespace mirrorlab::fuzz
