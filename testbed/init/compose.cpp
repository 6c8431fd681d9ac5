#include "testbed/init/compose.hpp"

#include <fmt/core.h>

#include <memory>

#include "settings/formats/syntax.hpp"
#include "settings/wording.hpp"
#include "testbed/init/cluster_plan.hpp"
#include "testbed/init/mirror_plan.hpp"
#include "testbed/init/names.hpp"
#include "testbed/init/other_pipelines.hpp"
#include "testbed/init/topic_plan.hpp"

namespace mirrorlab::init {
namespace {

// With more, two simulated minutes would keep a user waiting.
constexpr int most_partitions_of_a_long_run = 2000;

bool has_brokers(const Inputs& inputs) {
  return !inputs.any_broker.empty() || !inputs.source_broker.empty() || !inputs.target_broker.empty();
}

// Topics and brokers say nothing until something copies them, so they get a mirror if they have no other pipeline.
bool needs_mirror(const Inputs& inputs) {
  if (!inputs.mirror.empty()) return true;
  if (!inputs.spark.empty()) return false;
  return !inputs.consumer.empty() || (inputs.producer.empty() && (inputs.fleet || has_brokers(inputs)));
}

class Composer {
 public:
  Composer(const Inputs& inputs, const Request& request, settings::Warnings& warnings)
      : inputs_(inputs),
        request_(request),
        warnings_(warnings),
        fleet_(inputs.fleet ? &*inputs.fleet : nullptr),
        mirror_(needs_mirror(inputs) ? std::make_unique<MirrorPlan>(inputs, request) : nullptr),
        has_xdr_(!inputs.aerospike.empty() || !inputs.xdr_statistics.empty()),
        has_kafka_(mirror_ || !inputs.producer.empty() || !inputs.spark.empty()),
        source_(mirror_ ? mirror_->from() : "kafka"),
        topics_(fleet_, source_, mirror_ ? mirror_->example_topic() : "orders",
                inputs.producer.empty() ? std::nullopt : std::optional(names::cdc)) {}

  Composition compose(const std::string& table_name) {
    write_top();
    if (mirror_ || has_xdr_) write_link();
    if (has_kafka_) write_clusters(table_name);
    write_loads();
    write_pipelines();
    write_outcome();
    if (!inputs_.mirror.empty() && inputs_.spark.empty())
      leave_out(inputs_.consumer, "the mirror's own files set up its consumer");
    return {sheet_.text(), topics_.table(), sheet_.guesses()};
  }

 private:
  void leave_out(const ConfigFiles& files, const char* reason) {
    for (const auto& file : files)
      settings::warn(warnings_, {file.path}, fmt::format("this file is left out: {}", reason), "");
  }

  void begin(const char* section, const char* about) {
    sheet_.gap();
    sheet_.comment(about);
    sheet_.open(section);
  }

  void write_top() {
    sheet_.comment(
        "Written by `mirrorlab init`. Replace each value that is marked GUESS with your own, since the answers");
    sheet_.comment("depend on them. Config files are read where they are, each time that the scenario runs.");
    if (fleet_ != nullptr) sheet_.comment(fmt::format("The topics are those of {}.", fleet_->origin));
    sheet_.set("version", "1");
    const bool is_large = fleet_ != nullptr && fleet_->partitions() > most_partitions_of_a_long_run;
    sheet_.set("duration", is_large ? "20 s" : "2 min", "How long the loads write.");
    sheet_.set("warmup", is_large ? "5 s" : "10 s", "Left out of throughput and latency.");
    sheet_.set("drain", is_large ? "20 s" : "2 min", "Then at most this long to catch up.");
  }

  void write_link() {
    begin("links", "The way between the two sites.");
    sheet_.open(names::link);
    sheet_.set("between", fmt::format("[{}, {}]", names::near_site, names::far_site));
    sheet_.guess("rtt", "50 ms", "measure it with ping");
    sheet_.guess("bandwidth", "1 Gbit/s", "what replication may use, each way");
    sheet_.close();
    sheet_.close();
  }

  // A file with no role goes to whichever cluster has none of its own.
  void deal_broker_files(ClusterPlan& source, ClusterPlan& target) {
    const auto& open = inputs_.any_broker;
    source.files = inputs_.source_broker;
    target.files = inputs_.target_broker;
    if (!mirror_) {
      // A producer's only cluster is its target.
      if (source.files.empty()) std::swap(source.files, target.files);
      leave_out(target.files, "there is only one cluster");
      source.files.insert(source.files.begin(), open.begin(), open.end());
    } else if (source.files.empty() && target.files.empty() && open.size() == 2) {
      source.files = {open.front()};
      target.files = {open.back()};
      source.doubt = target.doubt = "by their order; say which is which with source= and target=";
    } else if (!source.files.empty() && !target.files.empty()) {
      leave_out(open, "the source and the target each have a file of their own");
    } else if (!open.empty()) {
      for (ClusterPlan* plan : {&source, &target}) {
        if (!plan->files.empty()) continue;
        plan->files = open;
        plan->doubt = "say whose it is with source= or target=";
      }
    }
  }

  void write_clusters(const std::string& table_name) {
    ClusterPlan source{
        .site = names::near_site, .fleet = fleet_, .brokers_needed = mirror_ ? mirror_->brokers_needed(true) : 0};
    ClusterPlan target{.site = names::far_site, .like = fleet_};
    deal_broker_files(source, target);
    begin("clusters", "Each broker has a machine of its own; `host` says what sort.");
    sheet_.open(source_);
    const int brokers = write_cluster(sheet_, source, request_.kafka);
    topics_.write_topics(sheet_, table_name, brokers);
    sheet_.close();
    if (mirror_) {
      target.brokers_needed = mirror_->brokers_needed(false);
      sheet_.open(mirror_->to());
      write_cluster(sheet_, target, request_.kafka);
      sheet_.close();
    }
    sheet_.close();
  }

  void write_loads() {
    if (!has_xdr_ && !topics_.has_own_loads()) return;
    begin("loads", "What is written. `load_factor: 2` at the top doubles it all.");
    if (has_kafka_) topics_.write_loads(sheet_);
    if (has_xdr_) write_xdr_load(sheet_, inputs_);
    sheet_.close();
  }

  template <typename Write>
  void write_pipeline(std::string_view name, const Write& write) {
    pipelines_.push_back(name);
    sheet_.open(name);
    write();
    sheet_.close();
  }

  void write_pipelines() {
    begin("pipelines", "What copies it. Keys written here beat those of a config file.");
    if (!inputs_.producer.empty()) {
      const auto client = inputs_.mirror.empty() ? request_.client : std::nullopt;
      write_pipeline(names::cdc, [&] { write_cdc(sheet_, inputs_.producer, client, topics_.all_topics()); });
    }
    if (mirror_) write_pipeline(names::mirror, [&] { mirror_->write(sheet_); });
    if (!inputs_.spark.empty())
      write_pipeline(names::spark, [&] { write_spark(sheet_, inputs_, topics_.all_topics()); });
    if (has_xdr_) write_pipeline(names::xdr, [&] { write_xdr(sheet_, inputs_); });
    sheet_.close();
  }

  void write_outcome() {
    sheet_.gap();
    sheet_.comment("To see what an outage does, take the # off the next two lines.");
    sheet_.comment("faults:");
    const auto fault = has_kafka_ ? fmt::format("broker_crash, where: {}/1", mirror_ ? mirror_->to() : source_)
                                  : fmt::format("link_cut, where: {}", names::link);
    sheet_.comment(fmt::format("  {}: {{kind: {}, at: 15 s, for: 30 s}}", names::fault, fault));
    begin("expect", "`mirrorlab run` exits with 1 unless all of these hold.");
    for (const auto name : pipelines_) sheet_.set(fmt::format("{}.lost", name), "0");
    sheet_.comment("Expect this too before `mirrorlab plan`, or the cheapest plan may be one that falls behind.");
    for (const auto name : pipelines_) sheet_.comment(fmt::format("{}.keeps_up: true", name));
    sheet_.close();
  }

  const Inputs& inputs_;
  const Request& request_;
  settings::Warnings& warnings_;
  const Fleet* fleet_;
  std::unique_ptr<MirrorPlan> mirror_;
  bool has_xdr_;
  bool has_kafka_;
  std::string source_;
  TopicPlan topics_;
  Sheet sheet_;
  std::vector<std::string_view> pipelines_;
};

}  // namespace

Composition compose(const Inputs& inputs, const Request& request, const std::string& table_name,
                    settings::Warnings& warnings) {
  return Composer(inputs, request, warnings).compose(table_name);
}

}  // namespace mirrorlab::init
