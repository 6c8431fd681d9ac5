#include "testbed/plan/files/patch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/quantity.hpp"
#include "experiment/reader/overrides.hpp"
#include "experiment/reader/yaml.hpp"
#include "settings/formats/placement.hpp"
#include "settings/secrets.hpp"
#include "testbed/plan/files/tree_edit.hpp"

namespace mirrorlab::plan {
namespace {

namespace fs = std::filesystem;
using settings::Syntax;

struct File {
  std::string key;  // In ScenarioSource::files. Empty for the scenario.
  std::string name;
  Draft draft;
  std::vector<Steps> owners;
};

std::string java_size(Bytes size) {
  return size % GiB == 0 ? fmt::format("{}g", size / GiB) : fmt::format("{}m", (size + MiB - 1) / MiB);
}

// "spec.mirrors[0].sourceConnector".
Steps steps_in(std::string block) {
  std::ranges::replace(block, '[', '.');
  std::erase(block, ']');
  return block.empty() ? Steps{} : split(block, '.');
}

// A line without the flow in its key may serve other flows too, which the plan knows nothing of.
bool is_only_flow(const MirrorSpec& mirror) {
  return std::ranges::count_if(mirror.written.file, [](const settings::Entry& entry) {
           return entry.key.find("->") != std::string::npos && entry.key.ends_with(".enabled") &&
                  entry.key.find('.', entry.key.find("->")) == entry.key.rfind('.') &&
                  lowercase(trim(entry.value)) == "true";
         }) <= 1;
}

fs::path common_folder(const std::vector<fs::path>& paths) {
  fs::path folder = paths.front().parent_path();
  for (const fs::path& path : paths) {
    while (path.lexically_relative(folder).string().starts_with("../")) folder = folder.parent_path();
  }
  return folder;
}

class Patcher {
 public:
  Patcher(const ScenarioSource& source, bool scenario_only)
      : patched_{.source = source}, scenario_(read_scenario(patched_.source)), root_(tree_of(source)) {
    files_.push_back({"", source.name, Draft(source.text)});
    if (scenario_only) return;
    for (const char* section : {"clusters", "pipelines"}) {
      if (const auto* things = root_.find(section)) {
        for (const auto& thing : things->children) add_files_of({section, thing.key});
      }
    }
  }

  void place(const Change& change) {
    Steps steps = reader::steps_of(root_, change.path, {});
    const auto key = native_key_at(scenario_, steps);
    // The scenario may have it by another name.
    if (key && key->origin != nullptr && node_at(root_, steps) == nullptr) {
      const Steps alias{steps[0], steps[1], steps.size() == 3 ? "connector" : steps[2], key->origin->key};
      if (node_at(root_, alias) != nullptr) steps = alias;
    }
    const auto* node = node_at(root_, steps);
    if (node == nullptr && (key ? set_in_config(*key, steps, change.to) : set_in_manifest(steps, change.to))) return;

    if (auto task = left_to_do(steps, key, change); !task.empty()) patched_.patch.elsewhere.push_back(std::move(task));
    const bool overridden = is_overridden(steps);
    if (!overridden && edit(files_.front(), [&](Draft& draft) { return set_in_tree(draft, {}, steps, change.to); }))
      return;
    patched_.source.overrides.push_back(patched_.patch.sets.emplace_back(change.path + "=" + change.to));
  }

  Patched finish() && {
    std::erase_if(files_, [](const File& file) { return file.draft.hunks().empty(); });
    std::vector<fs::path> paths;
    for (const File& file : files_) paths.push_back(fs::absolute(file.name).lexically_normal());
    if (paths.empty()) return std::move(patched_);
    const fs::path folder = common_folder(paths);
    if (!patched_.source.bundled) {
      const auto nearby = folder.lexically_relative(fs::current_path()).string();
      patched_.patch.folder = nearby.starts_with("..") ? folder.string() : nearby;
    }
    for (std::size_t index = 0; index < files_.size(); ++index) {
      const File& file = files_[index];
      auto name = paths[index].lexically_relative(folder).string();
      if (name.find(' ') != std::string::npos) name += '\t';  // So that patch knows where it ends.
      patched_.patch.diff += fmt::format("--- {0}\n+++ {0}\n{1}", name, file.draft.hunks());
      (file.key.empty() ? patched_.source.text : patched_.source.files[file.key]) = file.draft.text();
    }
    return std::move(patched_);
  }

 private:
  void add_files_of(const Steps& owner) {
    const auto* paths = node_at(root_, {owner[0], owner[1], "config_file"});
    if (paths == nullptr) return;
    const auto& held = patched_.source.files;
    for (const reader::Node& path : paths->children.empty() ? std::vector{*paths} : paths->children) {
      const bool beside = held.contains(path.text);
      const std::string key = beside ? path.text : "--set " + path.text;
      if (!held.contains(key)) continue;
      const auto name = beside ? (fs::path(patched_.source.name).parent_path() / path.text).string() : path.text;
      auto file = std::ranges::find_if(files_, [&](const File& known) {
        return fs::path(known.name).lexically_normal() == fs::path(name).lexically_normal();
      });
      if (file == files_.end()) file = files_.insert(file, {key, name, Draft(held.at(key))});
      file->owners.push_back(owner);
    }
  }

  // The owner's file of that name, or with none its last.
  File* file_of(const Steps& steps, const std::string& name) {
    const auto found = std::find_if(files_.rbegin(), files_.rend(), [&](const File& file) {
      return (name.empty() || file.name == name) && std::ranges::count(file.owners, Steps{steps[0], steps[1]}) > 0;
    });
    return found == files_.rend() ? nullptr : &*found;
  }

  [[nodiscard]] bool is_overridden(const Steps& steps) const {
    const reader::Node* node = &root_;
    for (const auto& step : steps) {
      const auto child = std::ranges::find(node->children, step, &reader::Node::key);
      if (child == node->children.end()) return false;
      node = &*child;
    }
    return node->is_override();
  }

  // A diff is printed, so a line with a secret on it cannot be changed.
  template <typename Edit>
  static bool edit(File& file, const Edit& change) {
    Draft draft = file.draft;
    if (!change(draft) || settings::mentions_secret(draft.hunks())) return false;
    file.draft = std::move(draft);
    return true;
  }

  bool set_in_config(const NativeKey& key, const Steps& steps, const std::string& value) {
    const auto placement = key.mirror != nullptr ? settings::placement_of(key.mirror->config, key.part, key.name)
                                                 : settings::Placement{.key = key.name};
    if (placement.file.empty() && !placement.block.empty()) return false;  // It belongs in a file that was not given.
    if (placement.syntax != Syntax::properties) {
      Steps within = steps_in(placement.block);
      within.push_back(placement.key);
      return set_in_resource(*key.mirror, steps, placement.syntax, within, value);
    }
    const settings::Entry* origin = key.origin;
    File* file = origin != nullptr && placement.file.empty() ? file_of(steps, origin->where.file) : nullptr;
    const bool in_place = origin != nullptr && (file != nullptr || origin->where.file == placement.file) &&
                          (key.mirror == nullptr || origin->key == placement.key ||
                           (placement.file.empty() && is_only_flow(*key.mirror)));
    if (!in_place || file == nullptr) file = file_of(steps, placement.file);
    // Only a key with a flow in it can be changed for one user of a file alone.
    if (file == nullptr || (file->owners.size() > 1 && placement.key.find("->") == std::string::npos)) return false;
    const Pipeline* pipeline = pipeline_at(scenario_, steps);
    return edit(*file, [&](Draft& draft) {
      if (pipeline != nullptr && std::holds_alternative<XdrSpec>(pipeline->spec))
        return set_directive(draft, in_place ? origin->where.line : 0, "xdr", key.name, value);
      if (in_place) {
        set_property(draft, origin->where.line, origin->value, origin->key, value);
      } else {
        set_property(draft, 0, "", placement.key, value);
      }
      return true;
    });
  }

  // In the connector's JSON, or in Strimzi's resource.
  bool set_in_resource(const MirrorSpec& mirror, const Steps& steps, Syntax syntax, const Steps& within,
                       const std::string& value) {
    const Location& declared = mirror.config.connector_origins.at("connector.class").where;
    File* file = file_of(steps, declared.file);
    const Landmark start{syntax == Syntax::json ? "connector.class" : "spec", declared.line};
    return file != nullptr && edit(*file, [&](Draft& draft) { return set_in_tree(draft, start, within, value); });
  }

  // Strimzi's resource also says how many workers there are, and how large.
  bool set_in_manifest(const Steps& steps, const std::string& value) {
    const Pipeline* pipeline = pipeline_at(scenario_, steps);
    const auto* mirror = pipeline != nullptr ? std::get_if<MirrorSpec>(&pipeline->spec) : nullptr;
    if (mirror == nullptr || settings::connector_syntax(mirror->config) != Syntax::yaml) return false;
    if (steps.back() == "workers") return set_in_resource(*mirror, steps, Syntax::yaml, {"spec", "replicas"}, value);
    if (steps.back() != "heap") return false;
    const Bytes heap = parse_bytes(value, {});
    const auto set = [&](const char* option) {
      return set_in_resource(*mirror, steps, Syntax::yaml, {"spec", "jvmOptions", option}, java_size(heap));
    };
    // A JVM does not start with an initial heap above its largest.
    const File* file = file_of(steps, mirror->config.connector_origins.at("connector.class").where.file);
    const bool lowers_both =
        file != nullptr && heap < pipeline->host.heap && file->draft.text().find("-Xms") != std::string::npos;
    return (!lowers_both || set("-Xms")) && set("-Xmx");
  }

  // A scenario only describes the real system, so a change to it has to be made there too.
  [[nodiscard]] std::string left_to_do(const Steps& steps, const std::optional<NativeKey>& key,
                                       const Change& change) const {
    const Pipeline* pipeline = pipeline_at(scenario_, steps);
    const std::string each = fmt::format("each {} of {}", pipeline != nullptr ? "worker" : "broker", steps[1]);
    if (key && key->mirror != nullptr) {
      const auto placement = settings::placement_of(key->mirror->config, key->part, key->name);
      return fmt::format("{}: {}", placement.place().empty() ? "the mm2.properties of " + steps[1] : placement.place(),
                         placement.line(change.to));
    }
    if (key)
      return fmt::format("{}: {} = {}", pipeline != nullptr ? "the config of " + steps[1] : each, key->name, change.to);
    const std::string& name = steps.back();
    if (steps.size() == 3 && name == "workers")
      return fmt::format("{}: run {}", steps[1], counted(parse_integer(change.to).value_or(0), "worker"));
    if (name == "batch_interval")
      return fmt::format("the code of {}: a StreamingContext with batches of {}", steps[1], change.to);
    if (steps.size() != 4 || steps[2] != "host") return "";
    if (name == "cores") return fmt::format("{}: {}", each, counted(parse_integer(change.to).value_or(0), "core"));
    // As sysctl prints it, the last of three numbers counts.
    const auto bytes = [&] {
      const auto bare = parse_integer(change.to.substr(change.to.rfind(' ') + 1));
      return bare ? *bare : parse_bytes(change.to, {});
    };
    if (name == "heap") return fmt::format("{}: -Xmx{}", each, java_size(bytes()));
    if (name == "rmem_max" || name == "wmem_max")
      return fmt::format("{}: sysctl -w net.core.{}={}", each, name, bytes());
    if (name == "tcp_rmem" || name == "tcp_wmem") {
      return fmt::format("{}: sysctl -w net.ipv4.{}=\"4096 {} {}\"", each, name, name == "tcp_rmem" ? 131072 : 16384,
                         bytes());
    }
    return "";
  }

  Patched patched_;
  Scenario scenario_;
  reader::Node root_;
  std::vector<File> files_;  // The scenario first.
};

}  // namespace

reader::Node tree_of(const ScenarioSource& source) {
  auto root = reader::parse_yaml(source.text, source.name);
  for (const auto& setting : source.overrides) reader::apply_override(root, setting);
  return root;
}

Patched patch_for(const ScenarioSource& source, const std::vector<Change>& changes, bool scenario_only) {
  Patcher patcher(source, scenario_only);
  for (const Change& change : changes) patcher.place(change);
  return std::move(patcher).finish();
}

}  // namespace mirrorlab::plan
