#pragma once

#include <optional>
#include <string>
#include <vector>

#include "testbed/init/fleet.hpp"
#include "testbed/init/init.hpp"

namespace mirrorlab::init {

struct ConfigFile {
  std::string path;
  std::string link;  // How the scenario names it.
  std::string bytes;
};

using ConfigFiles = std::vector<ConfigFile>;

// A user's files, sorted by their content.
struct Inputs {
  std::vector<std::string> paths;
  ConfigFiles mirror;
  ConfigFiles source_broker;
  ConfigFiles target_broker;
  ConfigFiles any_broker;  // Those with no role.
  ConfigFiles producer;
  ConfigFiles consumer;
  ConfigFiles spark;
  ConfigFiles aerospike;
  ConfigFiles xdr_statistics;
  std::optional<Fleet> fleet;
};

// `folder` is where the scenario will be. Throws InputError.
Inputs read_inputs(const Request& request, const std::string& folder);

// Of files in properties syntax, with their warnings left for when the scenario is read.
settings::Entries entries_in(const ConfigFiles& files);

// For `config_file`.
std::string links_to(const ConfigFiles& files);

}  // namespace mirrorlab::init
