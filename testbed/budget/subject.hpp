#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/quantity.hpp"
#include "experiment/source.hpp"

// The pipeline whose budget is sought, in the surroundings in which it is tried.
namespace mirrorlab::budget {

struct ConfigFile {
  std::string path;
  std::string bytes;
};

using ConfigFiles = std::vector<ConfigFile>;  // The later wins.

// How to read a config file. Each entry's `where` names the option that gave it.
struct Reading {
  std::optional<settings::Entry> client;
  std::optional<settings::Entry> flow;
  std::optional<settings::Entry> dialect;
};

// The surroundings of a config file that comes with no scenario: one partition, with three replicas.
struct Bench {
  Volume rate{.amount = 200, .in_records = true};
  Bytes record_size = 1000;
  Duration rtt = 300us;
  std::uint64_t seed = 1;
};

struct Subject {
  ScenarioSource source;  // Holds all its files.
  Scenario scenario;
  int index = 0;                    // Of the pipeline.
  std::optional<std::string> file;  // The last config file that the user named, by its key in `source.files`.
  std::vector<std::string> paths;   // Of all that they named.
  std::string name;                 // What the user calls it.
  std::string surroundings;         // In words.
  std::vector<std::string> warnings;

  [[nodiscard]] const Pipeline& pipeline() const { return scenario.pipelines[index]; }
  [[nodiscard]] const MirrorSpec* mirror() const { return std::get_if<MirrorSpec>(&pipeline().spec); }
  [[nodiscard]] const settings::ProducerConfig& producer() const;
  [[nodiscard]] const Cluster& target() const;
  [[nodiscard]] std::vector<int> target_topics() const;

  // The path of a key of the pipeline, for an override.
  [[nodiscard]] std::string path_of(std::string_view key) const;
};

// Whether this names a config file, and not a scenario.
bool is_config_file(const std::string& file_or_name);

// These throw InputError, citing what the user wrote.
Subject on_bench(const ConfigFiles& files, const Reading& reading, const Bench& bench);

// Any `files` replace the pipeline's `config_file`. `pipeline` may be empty if the scenario has only one.
Subject in_scenario(ScenarioSource source, const std::optional<std::string>& pipeline, const ConfigFiles& files,
                    const Reading& reading);

}  // namespace mirrorlab::budget
