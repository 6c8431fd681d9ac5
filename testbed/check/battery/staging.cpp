#include "testbed/check/battery/staging.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/text.hpp"
#include "experiment/kinds.hpp"
#include "experiment/reader/yaml.hpp"
#include "settings/formats/connect_mirror.hpp"
#include "settings/formats/mirror_files.hpp"
#include "testbed/budget/spelling.hpp"
#include "testbed/check/battery/codes.hpp"
#include "testbed/check/setup/files.hpp"

namespace mirrorlab::check {
namespace {

using budget::path_to;
using settings::FileKind;
using settings::yaml_scalar;
using Overrides = std::vector<std::string>;
using Files = std::vector<const File*>;

std::string_view pipeline_kind_for(FileKind kind) {
  switch (kind) {
    case FileKind::mirror:
    case FileKind::worker:
    case FileKind::connector:
    case FileKind::strimzi: return "mirror";
    case FileKind::producer: return "cdc";
    case FileKind::spark: return "spark";
    case FileKind::aerospike: return "xdr";
    default: return "";
  }
}

std::optional<int> source_cluster(const Pipeline& pipeline) {
  if (const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec)) return mirror->from;
  if (const auto* spark = std::get_if<SparkSpec>(&pipeline.spec)) return spark->from;
  return std::nullopt;
}

// One way to fit the files in, and what to tell the user of it.
struct Liberty {
  Overrides overrides;
  std::string sentence;
};

class Stager {
 public:
  Stager(ScenarioSource source, const Request& request) : options_(request.options), files_(read_files(request).files) {
    staging_.source = std::move(source);
    own_ = read_scenario(staging_.source);
    staging_.source.folder.reset();
    tree_ = reader::parse_yaml(staging_.source.text, staging_.source.name);
  }

  Staging stage() {
    for (const char* section : {"faults", "expect"}) {
      if (tree_.find(section) != nullptr) set(fmt::format("{}={{}}", section));
    }
    if (own_.stop_on_failure) set("stop_on_failure=false");
    for (int cluster = 0; cluster < std::ssize(own_.clusters); ++cluster) fill_cluster(cluster);
    for (int pipeline = 0; pipeline < std::ssize(own_.pipelines); ++pipeline) fill_pipeline(pipeline);
    note_unused_files();
    if (!staging_.pipelines.empty()) read_with_fewest_liberties();
    return std::move(staging_);
  }

 private:
  void set(std::string setting) { staging_.source.overrides.push_back(std::move(setting)); }

  // Adds the override that takes a key out, if the scenario has that key.
  void drop(Overrides& overrides, const char* section, const std::string& name, const std::string& path) const {
    const reader::Node* node = tree_.find(section)->find(name);
    for (const auto& key : split(path, '.')) node = node != nullptr ? node->find(key) : nullptr;
    if (node != nullptr) overrides.push_back(path_to(name, path + "=null"));
  }

  template <typename Fits>
  Files give_files(const std::string& name, const Fits& fits) {
    Files given;
    std::vector<std::string> paths;
    for (const File& file : files_) {
      if (!fits(file)) continue;
      // A file of the scenario's own may go by the same relative path.
      auto& held = staging_.source.files;
      const auto path = held.contains(file.name) ? std::filesystem::absolute(file.name).string() : file.name;
      held.erase(path);
      held["--set " + path] = file.bytes;
      staging_.given_names[path] = staging_.file_of[name] = file.name;
      paths.push_back(yaml_scalar(path));
      given.push_back(&file);
    }
    if (!given.empty()) set(path_to(name, "config_file=[" + join(paths, ", ") + "]"));
    return given;
  }

  void fill_cluster(int index) {
    const auto& name = own_.clusters[index].name;
    const auto plays = [&](Side side) {
      return side == Side::unstated || std::ranges::any_of(own_.pipelines, [&](const Pipeline& pipeline) {
               return (side == Side::source ? source_cluster(pipeline) : target_cluster(pipeline)) == index;
             });
    };
    if (options_.kafka) set(path_to(name, "kafka=" + *options_.kafka));
    if (give_files(name, [&](const File& file) { return file.kind == FileKind::broker && plays(file.side); }).empty())
      return;
    drop(own_settings_, "clusters", name, "config");
  }

  void fill_pipeline(int index) {
    const Pipeline& pipeline = own_.pipelines[index];
    const auto kind = kind_of(pipeline);
    const auto given =
        give_files(pipeline.name, [&](const File& file) { return pipeline_kind_for(file.kind) == kind; });
    const auto has_files = [&](std::optional<int> cluster) {
      return cluster && staging_.file_of.contains(own_.clusters[*cluster].name);
    };
    if (!given.empty() || has_files(source_cluster(pipeline)) || has_files(target_cluster(pipeline)))
      staging_.pipelines.push_back(index);
    if (given.empty()) return;
    const auto state = [&](const char* key, const std::optional<std::string>& value) {
      if (value) set(path_to(pipeline.name, fmt::format("{}={}", key, *value)));
    };
    if (kind == "spark" || kind == "xdr") {
      state(kind == "spark" ? "spark" : "aerospike", kind == "spark" ? options_.spark : options_.aerospike);
      if (kind == "spark") state("jdk", options_.jdk);
      return drop(own_settings_, "pipelines", pipeline.name, "config");
    }
    state("client", options_.client || !options_.kafka ? options_.client : "java-" + *options_.kafka);
    if (kind == "cdc") return drop(own_settings_, "pipelines", pipeline.name, "producer");
    state("dialect", options_.dialect);
    make_way_for_mirror(pipeline.name, given);
  }

  // The scenario keeps only what no file of that sort could have said.
  void make_way_for_mirror(const std::string& name, const Files& given) {
    const auto has = [&](FileKind kind) { return std::ranges::count(given, kind, &File::kind) > 0; };
    const bool is_whole = has(FileKind::mirror) || has(FileKind::strimzi);
    if (is_whole || has(FileKind::worker)) drop(own_settings_, "pipelines", name, "worker");
    drop(own_settings_, "pipelines", name, "producer");
    if (is_whole || has(FileKind::connector)) {
      for (const char* key : {"tasks", "consumer", "connector"}) drop(own_settings_, "pipelines", name, key);
    }
    every_topic_.overrides.push_back(path_to(name, "connector.topics=.*"));
    drop(no_flow_, "pipelines", name, "flow");
    try {
      read_mirror(name, given);
    } catch (const InputError&) {
      return;  // Reading the scenario finds the same.
    }
  }

  void read_mirror(const std::string& name, const Files& given) {
    settings::Warnings repeated;
    std::vector<settings::MirrorFile> read;
    for (const File* file : given) read.push_back(settings::read_mirror_file(file->bytes, file->name, repeated));
    const auto all = settings::combine(std::move(read));
    auto flows = settings::flow_names(all.clusters);
    if (!all.on_connect()) {
      const auto layout =
          settings::read_layout({.client = settings::newest_client(), .has_file = true, .file = all.dedicated});
      for (const auto& flow : layout.enabled) flows.push_back(flow.name());
    }
    if (flows.size() > 1) {
      first_flow_ = {{path_to(name, "flow=" + flows.front())},
                     fmt::format("Of several flows, only {} was simulated", flows.front())};
    }
    if (!all.on_connect()) return;
    const auto& pods = all.clusters.front().pods;
    if (!pods) return;
    std::vector<std::string> keys{"workers", "restart_after"};
    if (pods->version && !options_.client && !options_.kafka) keys.emplace_back("client");
    if (pods->cpu_limit) keys.emplace_back("host.cores");
    if (pods->memory_limit) keys.emplace_back("host.memory");
    if (pods->memory_limit || pods->max_heap) keys.emplace_back("host.heap");
    for (const auto& key : keys) drop(own_settings_, "pipelines", name, key);
  }

  void note_unused_files() {
    for (const File& file : files_) {
      const bool is_used =
          std::ranges::any_of(staging_.given_names, [&](const auto& named) { return named.second == file.name; });
      if (is_used && staging_.first_file.empty()) staging_.first_file = file.name;
      if (is_used || file.kind == FileKind::other) continue;
      staging_.obstacles.push_back(
          {.code = std::string(codes::not_simulated),
           .severity = Severity::note,
           .where = {file.name},
           .message = fmt::format("nothing in {} reads such a file, so it was not simulated", staging_.source.name),
           .fix = "name a scenario that has a place for it; `mirrorlab init` writes one"});
    }
    if (!staging_.pipelines.empty() || files_.empty()) return;
    throw InputError({"--scenario"}, fmt::format("no pipeline of {} has any use for these files", staging_.source.name),
                     "name a scenario with a pipeline of their kind; `mirrorlab init` writes one from them");
  }

  void read_with_fewest_liberties() {
    const Liberty files_alone{own_settings_};
    const Liberty own_settings{
        {}, "The files did not run by themselves, so the scenario's own settings apply on top of them"};
    const Liberty none;
    const Liberty any_flow{no_flow_};
    Diagnostic obstacle;
    for (const Liberty* settings : {&files_alone, &own_settings}) {
      for (const Liberty* topics : {&none, &std::as_const(every_topic_)}) {
        for (const Liberty* flow : {&none, &any_flow, &std::as_const(first_flow_)}) {
          const bool repeats = (settings == &own_settings && own_settings_.empty()) ||
                               (topics != &none && topics->overrides.empty()) ||
                               (flow != &none && flow->overrides.empty());
          if (repeats) continue;
          try {
            return read_with({settings, topics, flow});
          } catch (const InputError& error) {
            if (settings == &files_alone) obstacle = error.diagnostic();
          }
        }
      }
    }
    const bool is_theirs = staging_.given_names.contains(obstacle.where.file);
    staging_.obstacles.push_back(
        {.code = std::string(codes::not_simulated),
         .severity = Severity::error,
         .where = is_theirs ? Location{staging_.given_names[obstacle.where.file], obstacle.where.line}
                            : Location{staging_.first_file},
         .message = fmt::format("nothing could be simulated in {}: {}", staging_.source.name, obstacle.cause),
         .fix = obstacle.fix});
  }

  void read_with(std::initializer_list<const Liberty*> liberties) {
    ScenarioSource source = staging_.source;
    for (const Liberty* liberty : liberties)
      source.overrides.insert(source.overrides.end(), liberty->overrides.begin(), liberty->overrides.end());
    staging_.scenario = read_scenario(source);
    staging_.source = std::move(source);
    for (const Liberty* liberty : liberties) {
      if (!liberty->sentence.empty()) staging_.liberties.push_back(liberty->sentence);
    }
  }

  const Options& options_;
  std::vector<File> files_;
  Staging staging_;
  Scenario own_;
  reader::Node tree_;
  Overrides own_settings_;  // They take out what would beat the files.
  Overrides no_flow_;
  Liberty first_flow_;
  Liberty every_topic_{.sentence = "The mirror's own `topics` match none of the scenario's, so it copied them all"};
};

}  // namespace

Staging stage(ScenarioSource source, const Request& request) { return Stager(std::move(source), request).stage(); }

std::vector<int> clusters_of(const Pipeline& pipeline) {
  std::vector<int> clusters;
  for (const auto cluster : {source_cluster(pipeline), target_cluster(pipeline)}) {
    if (cluster) clusters.push_back(*cluster);
  }
  return clusters;
}

}  // namespace mirrorlab::check
