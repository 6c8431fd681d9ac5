#pragma once

#include <string>

#include "base/version.hpp"
#include "testbed/lab/options.hpp"
#include "testbed/lab/sandbox.hpp"

namespace mirrorlab::lab {

// The release that a run would use, found without fetching it. Throws InputError for a --kafka-home that has none.
Version kafka_version(const Options& options);
[[nodiscard]] bool needs_fetching(const Options& options);

// Apache Kafka's jars and the lab's own Java programs, ready to start. What takes long to make is kept in the user's
// cache, where each thing appears whole or not at all.
class KafkaJars {
 public:
  KafkaJars(const Options& options, const Sandbox& sandbox);

  // The command that runs a class in a JVM.
  [[nodiscard]] Words java(const std::string& main_class, Bytes heap, const Words& arguments);

  // Archives the classes that this run's JVMs loaded, for those that had no archive: later ones start twice as fast.
  void archive_classes() const;

 private:
  void compile_programs(const std::string& kafka_jars);
  [[nodiscard]] Path archive_of(const std::string& main_class) const { return programs_ / (main_class + ".jsa"); }

  const Sandbox& sandbox_;
  bool stock_jvms_;
  Path programs_;
  std::string class_path_;
  std::map<std::string, Path> class_lists_;
};

}  // namespace mirrorlab::lab
