#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "experiment/source.hpp"

namespace mirrorlab {

// Tests cite its line numbers.
inline constexpr const char* two_sites = R"(version: 1
duration: 2 min
links:
  wan: {between: [east, west], rtt: 70 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 3
    kafka: "3.9"
    topics:
      orders: {partitions: 4, replication_factor: 3}
  backup: {site: west, brokers: 3, kafka: "3.9"}
loads:
  traffic: {into: primary/orders, rate: 2 MB/s, record_size: 1 kB}
pipelines:
  dr: {kind: mirror, from: primary, to: backup, site: west, client: java-3.9}
faults:
  crash: {kind: broker_crash, where: backup/1, at: 30 s, for: 40 s}
)";

inline constexpr const char* add_cdc =
    "pipelines.capture={kind: cdc, to: primary/orders, site: east, client: java-3.9}";

using Strings = std::vector<std::string>;
using Files = std::map<std::string, std::string>;

inline Scenario read_text(const std::string& text, const Strings& overrides = {}, const Files& files = {}) {
  ScenarioSource source{.name = "s.yaml", .text = text, .overrides = overrides, .files = files};
  return read_scenario(source);
}

inline Scenario with(const Strings& overrides, const Files& files = {}) {
  return read_text(two_sites, overrides, files);
}

inline std::string edited(const std::string& from, const std::string& to, std::string text = two_sites) {
  return text.replace(text.find(from), from.size(), to);
}

// The message of the InputError that an action throws.
template <typename Action>
std::string complaint(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    EXPECT_NE(error.diagnostic().fix, "") << error.what();
    return error.what();
  }
  return "accepted";
}

inline std::string refusal(const Strings& overrides, const Files& files = {}) {
  return complaint([&] { with(overrides, files); });
}

inline const MirrorSpec& mirror_of(const Scenario& scenario, int pipeline = 0) {
  return std::get<MirrorSpec>(scenario.pipelines.at(pipeline).spec);
}

inline Strings topic_names(const Cluster& cluster) {
  Strings names;
  for (const auto& topic : cluster.topics) names.push_back(topic.name);
  return names;
}

inline std::vector<double> shares_of(const Load& load) {
  std::vector<double> shares;
  for (const auto& share : load.shares) shares.push_back(share.share);
  return shares;
}

// A fresh folder that is the current directory while it lives.
class ScratchFolder {
 public:
  ScratchFolder() {
    auto path = (std::filesystem::temp_directory_path() / "mirrorlab-XXXXXX").string();
    ensure(mkdtemp(path.data()) != nullptr, "a temporary folder can be made");
    path_ = path;
    std::filesystem::current_path(path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
    std::filesystem::remove_all(path_, ignored);
  }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << text;
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::filesystem::path path_;
};

}  // namespace mirrorlab
