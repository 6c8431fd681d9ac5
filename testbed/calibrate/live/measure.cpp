#include "testbed/calibrate/live/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.hpp"
#include "replicator/live/properties.hpp"
#include "testbed/calibrate/live/rig.hpp"
#include "testbed/calibrate/live/writer.hpp"

namespace mirrorlab::calibrate {
namespace {

constexpr int most_warm_up_rounds = 4;
constexpr double warm_compiler_share = 0.2;  // A JVM never quite stops compiling.
constexpr double records_a_poll = 500;
constexpr Duration idle_time = 2s;
constexpr Duration glance = 50ms;

// What is read off the processes, rather than known beforehand.
constexpr std::array metered{&Measurement::polls,        &Measurement::requests,    &Measurement::sent_bytes,
                             &Measurement::cpu,          &Measurement::network_cpu, &Measurement::broker_requests,
                             &Measurement::broker_bytes, &Measurement::broker_cpu};

double compiling(const ThreadTimes& after, const ThreadTimes& before) {
  return after.since(before, "C1 Compiler") + after.since(before, "C2 Compiler");
}

class Session {
 public:
  Session(const lab::Bench& bench, const LiveOptions& options, const lab::Progress& progress)
      : options_(options),
        rig_(bench, options.own_program,
             [this, &progress](const std::string& what) {
               progress(share_, stage_.empty() ? "starting " + what : stage_);
             }),
        writer_(rig_.cluster()) {}

  void carry_out(Measurements& measurements) {
    warm_up();
    measure_idling();
    for (const Trial& trial : trials()) {
      measurements.rows.push_back({.name = name_of(trial),
                                   .held_out = trial.held_out,
                                   .compression = trial.flow.compression,
                                   .source_compressed = trial.source != settings::Compression::none});
    }
    // In rounds, so that what drifts on the machine falls on all trials alike.
    const Snapshot before = rig_.snapshot();
    for (int round = 0; round < options_.rounds; ++round) {
      stage_ = fmt::format("round {} of {}", round + 1, options_.rounds);
      for (std::size_t index = 0; index < trials().size(); ++index) add(trials()[index], measurements.rows[index]);
    }
    if (const double share = compiler_share(before); share > warm_compiler_share) {
      measurements.warnings.push_back(fmt::format(
          "a JVM still spent {:.0f}% of its CPU time on compiling; that is left out, but its code may yet get faster",
          100 * share));
    }
  }

 private:
  void warm_up() {
    stage_ = "warming up";
    for (int round = 0; round < most_warm_up_rounds; ++round) {
      const Snapshot before = rig_.snapshot();
      Measurement unused;
      for (const Trial& trial : trials()) {
        if (!trial.held_out) add(trial, unused);
      }
      if (compiler_share(before) < warm_compiler_share) break;
    }
    share_ = std::max(share_, ratio(most_warm_up_rounds, most_warm_up_rounds + options_.rounds));
  }

  // Of whichever process compiled most.
  double compiler_share(const Snapshot& before) {
    const Snapshot after = rig_.snapshot();
    return std::max(compiling(after.worker, before.worker) / after.worker.since(before.worker),
                    compiling(after.brokers, before.brokers) / after.brokers.since(before.brokers));
  }

  // The flows that have no records still poll, and the cluster has its own life.
  void measure_idling() {
    const Snapshot before = rig_.snapshot();
    const auto end = before.at + idle_time;
    rig_.await("idling", [&] { return std::chrono::steady_clock::now() > end; });
    const Snapshot after = rig_.snapshot();
    idle_a_second_ = between(before, after, flows().front());
    for (const auto figure : metered) idle_a_second_.*figure /= to_seconds(after.at - before.at);
  }

  void add(const Trial& trial, Measurement& sum) {
    const bool is_backlog = trial.rate == 0;
    if (is_backlog) {
      rig_.worker().freeze();
      writer_.write(trial);
    }
    const Snapshot before = rig_.snapshot();
    is_backlog ? rig_.worker().thaw() : writer_.write(trial);
    const std::string copied = "MessagesInPerSec " + copy_of(trial.flow);
    const Count written = written_[trial.flow.name] += trial.records;
    rig_.await("the copy of " + name_of(trial), [&] {
      lab::pause(glance);
      return rig_.counts()[copied] >= written;
    });
    const Snapshot after = rig_.snapshot();

    Measurement spent = between(before, after, trial.flow);
    for (const auto figure : metered)
      spent.*figure = std::max(0.0, spent.*figure - idle_a_second_.*figure * to_seconds(after.at - before.at));
    const double records = spent.records;  // On a busy machine, a worker may copy a few before it stops.
    spent.polls = std::max(spent.polls, records / records_a_poll);  // A large fetch is handed over in several polls.
    for (const auto figure : metered) sum.*figure += spent.*figure;
    sum.records += records;
    sum.bytes += records * static_cast<double>(trial.record_size);
    share_ += ratio(1, std::ssize(trials()) * (most_warm_up_rounds + options_.rounds));
  }

  [[nodiscard]] Measurement between(const Snapshot& before, const Snapshot& after, const Flow& flow) const {
    const auto count = [&](const std::string& meter) {
      const auto total = [&](const Counts& counts) { return counts.contains(meter) ? counts.at(meter) : 0; };
      return static_cast<double>(total(after.counts) - total(before.counts));
    };
    const double produces = count("RequestsPerSec Produce");
    const double fetches = count("RequestsPerSec Fetch");
    // This meter counts batches, and every producer but the flow's own sends one a request.
    const double of_others = count("TotalProduceRequestsPerSec") - count("TotalProduceRequestsPerSec " + copy_of(flow));
    const bool in_java = options_.lab.replicator == lab::Replicator::java;
    // The main thread of the brokers' JVM only reads the meters.
    const double not_kafka = compiling(after.brokers, before.brokers) + after.brokers.since(before.brokers, "java");
    return {.records = count("MessagesInPerSec " + copy_of(flow)),
            .polls = fetches,
            .requests = produces - of_others,
            .sent_bytes = count("BytesInPerSec " + copy_of(flow)),
            .cpu = after.worker.since(before.worker) - compiling(after.worker, before.worker),
            .network_cpu = after.worker.since(before.worker, in_java ? "kafka-producer" : "rdk:broker2"),
            .broker_requests = produces + fetches,
            .broker_bytes = count("BytesInPerSec") + count("BytesOutPerSec"),
            .broker_cpu = after.brokers.since(before.brokers) - not_kafka};
  }

  const LiveOptions& options_;
  double share_ = 0;
  std::string stage_;
  Rig rig_;
  Writer writer_;
  std::map<std::string_view, Count> written_;  // By flow.
  Measurement idle_a_second_;
};

void require_room(const lab::Path& folder, int rounds) {
  Bytes needed = 0;
  for (const Trial& trial : trials())
    needed += 2 * trial.records * trial.record_size * (rounds + (trial.held_out ? 0 : most_warm_up_rounds));
  if (std::cmp_less(std::filesystem::space(folder).available, needed)) {
    throw RunError(fmt::format("the brokers may write {} into {}, which has less room: set TMPDIR to another folder",
                               format_bytes(static_cast<double>(needed)), folder.parent_path().string()));
  }
}

}  // namespace

Measurements measure(const LiveOptions& options, const lab::Progress& progress) {
  lab::Options lab_options = options.lab;
  lab_options.stock_jvms = true;
  const Scenario scenario = rig_scenario(lab_options);
  const std::string kafka = lab::kafka_version(lab_options).text();
  const bool in_java = lab_options.replicator == lab::Replicator::java;
  Measurements measurements{
      .client = in_java ? settings::ClientFamily::java : settings::ClientFamily::librdkafka,
      .source =
          fmt::format("live runs of {} and Kafka {}",
                      in_java ? "MirrorMaker 2" : "mirrorlab replicate on " + live::linked_client().name(), kafka)};

  if (lab_options.logs) lab::make_log_folder(*lab_options.logs);
  const lab::Sandbox sandbox(std::filesystem::temp_directory_path(), lab_options.logs);
  require_room(sandbox.folder(), options.rounds);
  lab::Network network(scenario, sandbox);
  progress(0, lab::needs_fetching(lab_options) ? "fetching Kafka with Maven, once" : "preparing Kafka");
  lab::KafkaJars jars(lab_options, sandbox);
  lab::Journal journal;
  const lab::Bench bench{scenario, lab_options, sandbox, network, &jars, journal};
  Session(bench, options, progress).carry_out(measurements);
  return measurements;
}

}  // namespace mirrorlab::calibrate
