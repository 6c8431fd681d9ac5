#pragma once

#include "settings/formats/mirror_files.hpp"
#include "settings/mirror_config.hpp"
#include "testbed/init/inputs.hpp"
#include "testbed/init/sheet.hpp"

namespace mirrorlab::init {

// The mirror of a new scenario: the user's own, or else one at its defaults.
class MirrorPlan {
 public:
  // Throws InputError if the real mirror would not start.
  MirrorPlan(const Inputs& inputs, const Request& request);

  // Its clusters' names.
  [[nodiscard]] const std::string& from() const { return input_.from; }
  [[nodiscard]] const std::string& to() const { return input_.to; }
  [[nodiscard]] int brokers_needed(bool on_source) const;
  // A topic that it copies, for when none is known.
  [[nodiscard]] std::string example_topic() const;

  // The keys of its pipeline.
  void write(Sheet& sheet) const;

 private:
  void choose_flow(const std::optional<std::string>& wanted);
  void resolve(const std::string& client, settings::Warnings& warnings);
  void write_workers(Sheet& sheet) const;

  const Inputs& inputs_;
  settings::MirrorFiles files_;
  settings::MirrorInput input_;  // Its maps hold the stand-ins.
  settings::Entries consumer_keys_;
  std::vector<std::string> flows_;
  Stated flow_;
  Stated client_;
  Stated dialect_;
  std::optional<settings::Pods> pods_;
  bool hides_restarts_ = false;
  settings::MirrorConfig config_;
};

}  // namespace mirrorlab::init
