#include "testbed/init/mirror_plan.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"
#include "experiment/files.hpp"
#include "experiment/reader/names.hpp"
#include "settings/broker_config.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/clients/translation.hpp"
#include "settings/formats/connect_mirror.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"
#include "testbed/init/guesses.hpp"
#include "testbed/init/names.hpp"

namespace mirrorlab::init {
namespace {

using settings::ClientRole;
using settings::yaml_scalar;

constexpr int most_guessed_tasks = 8;

bool can_name_a_cluster(const std::string& alias) {
  static const RE2 plain(R"([A-Za-z][\w-]{0,60})");
  return RE2::FullMatch(alias, plain) && std::ranges::count(reader::top_level_keys(), alias) == 0 &&
         std::ranges::count(names::all, alias) == 0;
}

bool is_hidden(const std::optional<settings::Entry>& entry) { return entry && settings::has_placeholder(entry->value); }

Stated dialect_of(const settings::Entries& entries, const std::optional<std::string>& given) {
  if (given && *given != "apache" && *given != "srm") {
    throw InputError({"--dialect"}, fmt::format("there is no dialect '{}'", *given), "use apache or srm");
  }
  if (given) return {*given};
  static const RE2 of_srm(R"(^(streams\.replication\.manager|workers|connectors)\.|replication\.records\.lag\.)");
  const auto mark =
      std::ranges::find_if(entries, [](const auto& entry) { return RE2::PartialMatch(entry.key, of_srm); });
  return mark == entries.end() ? Stated{}
                               : Stated{"srm", fmt::format("only Cloudera's SRM reads {}", mark->where.text())};
}

// A mirror takes no consumer's file, so what the model reads of one is copied.
settings::Entries consumer_keys_in(const ConfigFiles& files) {
  std::map<std::string, settings::Entry> last;
  const auto entries = entries_in(files);
  for (const auto* catalogue : {&java_keys(ClientRole::consumer), &librdkafka_keys(ClientRole::consumer)}) {
    for (auto& entry : modelled_entries(*catalogue, entries)) last[entry.key] = entry;
  }
  settings::Entries kept;
  for (auto& [key, entry] : last) kept.push_back(std::move(entry));
  return kept;
}

}  // namespace

MirrorPlan::MirrorPlan(const Inputs& inputs, const Request& request) : inputs_(inputs) {
  settings::Warnings repeated;
  std::vector<settings::MirrorFile> files;
  for (const auto& file : inputs.mirror) files.push_back(settings::read_mirror_file(file.bytes, file.path, repeated));
  files_ = settings::combine(std::move(files));
  if (!inputs.mirror.empty()) require_few_settings(files_.dedicated.size(), {inputs.mirror.back().path});
  if (inputs.mirror.empty()) consumer_keys_ = consumer_keys_in(inputs.consumer);
  dialect_ = dialect_of(files_.dedicated, request.dialect);
  input_ = {.where = {inputs.mirror.empty() ? "" : inputs.mirror.front().path},
            .client = settings::newest_client(),
            .dialect = dialect_.value == "srm" ? settings::Dialect::srm : settings::Dialect::apache,
            .from = "primary",
            .to = "backup",
            .has_file = !inputs.mirror.empty(),
            .file = files_.dedicated};
  choose_flow(request.flow);

  auto stated = inputs.mirror.empty() && !inputs.producer.empty() ? std::nullopt : request.client;
  const bool is_versioned = pods_ && pods_->version && !is_hidden(pods_->version);
  if (!stated && is_versioned) {
    stated = "java-" + settings::parse_kafka_version(pods_->version->value, pods_->version->where, repeated).text();
  }
  std::vector<std::string> clients{settings::newest_client().name(), "java-3.9"};
  if (!consumer_keys_.empty()) clients.emplace_back("librdkafka-2.10");
  client_ = best_fit(stated, clients,
                     [&](const std::string& client, settings::Warnings& warnings) { resolve(client, warnings); });
  resolve(client_.value, repeated);
  if (is_versioned && !request.client) client_ = {};
  if (can_name_a_cluster(config_.source_alias) && can_name_a_cluster(config_.target_alias)) {
    input_.from = config_.source_alias;
    input_.to = config_.target_alias;
  }
}

void MirrorPlan::choose_flow(const std::optional<std::string>& wanted) {
  settings::Warnings repeated;
  if (files_.on_connect()) {
    flows_ = settings::flow_names(files_.clusters);
  } else if (input_.has_file) {
    const auto with_file = [&](const settings::Entries& file, settings::Warnings& /*none*/) {
      auto changed = input_;
      changed.file = file;
      return read_layout(changed);
    };
    for (const auto& flow : settings::minding_byte_order_mark(input_.file, with_file, repeated).enabled)
      flows_.push_back(flow.name());
  }
  if (wanted) {
    flow_ = {*wanted};
  } else if (flows_.size() > 1) {
    flow_ = {flows_.front(), "the first of " + join(flows_, ", ")};
  }
  if (!flow_.value.empty()) input_.flow = {"flow", flow_.value, {"--flow"}};
  if (!files_.on_connect()) return;
  const auto flow = settings::choose_flow(files_.clusters, input_, repeated);
  pods_ = flow.cluster.pods;
  hides_restarts_ = is_hidden(flow.connector.auto_restart) || is_hidden(flow.connector.most_restarts);
}

void MirrorPlan::resolve(const std::string& client, settings::Warnings& warnings) {
  input_.client = settings::parse_client(client, {"--client"}, warnings);
  input_.consumer = input_.producer = input_.worker = input_.connector = {};
  settings::Warnings repeated;
  const auto flow =
      files_.on_connect() ? std::optional(settings::choose_flow(files_.clusters, input_, repeated)) : std::nullopt;
  settings::Parts parts;
  if (flow) {
    parts = share_out(*flow, input_, repeated);
  } else if (const auto layout = read_layout(input_); !layout.enabled.empty()) {
    parts =
        share_out(input_, settings::Router(input_, layout, settings::choose_flow(input_, layout, repeated)), repeated);
  }
  const Version version = mirror_maker_version(input_);
  input_.consumer =
      consumer_keys_.empty() ? stand_ins(java_keys(ClientRole::consumer), version, parts.consumer) : consumer_keys_;
  input_.producer = stand_ins(java_keys(ClientRole::producer), version, parts.producer);
  input_.worker = stand_ins(settings::worker_keys(), version, parts.worker);
  input_.connector = stand_ins(settings::connector_keys(), version, parts.connector);
  config_ = flow ? resolve_mirror(*flow, input_, warnings) : resolve_mirror(input_, warnings);
}

int MirrorPlan::brokers_needed(bool on_source) const {
  int brokers = 0;
  for (const auto& need : config_.replica_needs) {
    if (need.on_source == on_source && need.origin) brokers = std::max(brokers, need.replicas);
  }
  return brokers;
}

std::string MirrorPlan::example_topic() const { return topic_for(config_.topics).value_or("orders"); }

void MirrorPlan::write(Sheet& sheet) const {
  sheet.set("kind", "mirror");
  sheet.guess("site", names::far_site, "beside its target, as is usual");
  sheet.set("from", yaml_scalar(from()));
  sheet.set("to", yaml_scalar(to()));
  if (input_.has_file) sheet.set("config_file", links_to(inputs_.mirror));
  if (!flow_.value.empty()) sheet.set("flow", Stated{yaml_scalar(flow_.value), flow_.doubt});
  if (!dialect_.value.empty()) sheet.set("dialect", dialect_);
  if (!client_.value.empty()) sheet.set("client", Stated{yaml_scalar(client_.value), client_.doubt});
  write_workers(sheet);
  if (!input_.has_file || (files_.on_connect() && flows_.empty())) {
    const int tasks = std::min(most_guessed_tasks, inputs_.fleet ? inputs_.fleet->partitions() : 2);
    sheet.guess("tasks", std::to_string(tasks), "no connector's config was given");
  }
  if (!consumer_keys_.empty()) sheet.comment("A mirror takes no consumer's file, so these are copied from it.");
  write_settings(sheet, "consumer", consumer_keys_, consumer_keys_.empty() ? input_.consumer : settings::Entries{});
  write_settings(sheet, "producer", {}, input_.producer);
  write_settings(sheet, "worker", {}, input_.worker);
  auto connector = input_.connector;
  if (!inputs_.fleet && !topic_for(config_.topics)) {
    std::erase_if(connector, [](const auto& entry) { return entry.key == "topics"; });
    connector.push_back({"topics", example_topic(), {"no name could be made of the mirror's own patterns"}});
  }
  write_settings(sheet, "connector", {}, connector);
}

void MirrorPlan::write_workers(Sheet& sheet) const {
  if (!pods_) {
    sheet.guess("workers", "2", "how many processes run the mirror");
    sheet.guess("host", "{cores: 8, heap: 2 GiB}", "each worker's machine, and Kafka's stock heap");
    return;
  }
  sheet.comment("The resource's version, replicas, resources, jvmOptions and autoRestart apply.");
  const auto reason = [](const settings::Entry& entry) { return entry.where.text() + " holds a placeholder"; };
  if (pods_->replicas && is_hidden(pods_->replicas)) sheet.guess("workers", "2", reason(*pods_->replicas));
  if (hides_restarts_) sheet.guess("restart_after", "2 min", "autoRestart holds a placeholder");
  const auto& heap = pods_->max_heap ? pods_->max_heap : pods_->heap_percentage;
  std::vector<std::tuple<const char*, const char*, std::string>> host;
  if (pods_->cpu_limit && is_hidden(pods_->cpu_limit)) host.emplace_back("cores", "2", reason(*pods_->cpu_limit));
  if (pods_->memory_limit && is_hidden(pods_->memory_limit))
    host.emplace_back("memory", "4 GiB", reason(*pods_->memory_limit));
  if (heap && is_hidden(heap)) host.emplace_back("heap", "2 GiB", reason(*heap));
  if (!pods_->cpu_limit) host.emplace_back("cores", "8", "the node's, since the pods have no limit");
  if (!pods_->memory_limit) host.emplace_back("memory", "32 GiB", "the node's, since the pods have no limit");
  if (host.empty()) return;
  sheet.open("host");
  for (const auto& [key, value, why] : host) sheet.guess(key, value, why);
  sheet.close();
}

}  // namespace mirrorlab::init
