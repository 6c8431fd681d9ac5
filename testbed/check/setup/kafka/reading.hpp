#pragma once

#include <optional>

#include "replicator/core/config.hpp"
#include "settings/mirror/parts.hpp"
#include "testbed/check/setup/files.hpp"
#include "testbed/check/setup/kafka.hpp"

// What the steps of read_kafka share.
namespace mirrorlab::check {

using RemarkList = std::vector<settings::Remark>;

// The options, parsed.
struct Stated {
  std::optional<Version> kafka;
  std::optional<settings::Client> client;
  settings::Dialect dialect = settings::Dialect::apache;
  bool is_cdc = false;
  double workers = unknown;
  double cores = unknown;
  double heap = unknown;
  double partitions = unknown;

  [[nodiscard]] std::optional<Version> java_version() const;
};

Stated parse_options(const Options& options);

struct Reading {
  FileSetup& files;
  Stated stated;
  KafkaSetup setup;
  std::vector<std::optional<core::TopicRules>> topic_rules;  // Of each mirror, if they are known and valid.

  // The stated version or else `assumed`, noted for the report.
  Version version_for(const std::string& file, std::optional<Version> version, Version assumed,
                      std::string_view product = "Kafka");

  settings::Entries read_properties(const File& file);
  void add_lines(const settings::Entries& entries, settings::Syntax syntax);

  // With `mirror`, a line that misses its client gets the spelling that would reach it.
  void add_faults(const RemarkList& remarks, const Mirror* mirror = nullptr);
};

// `frame` says where the program's settings stand.
Program program_from(Program frame, const settings::Catalogue& catalogue, const settings::Assignments& given);
Producer producer_from(const Program& frame, const settings::Assignments& given, Producer::Use use);

// With `address`, also what the program takes from there.
Effective effective_of(const Program& program, const Program* address = nullptr);

void read_broker(Reading& reading, const File& file);
void read_client(Reading& reading, const File& file);
void read_dedicated(Reading& reading, const File& file);
void read_connect(Reading& reading);

// Gives the mirror's programs, which say so far only where they stand, their settings. Returns its topic rules.
std::optional<core::TopicRules> fill_mirror(Mirror& mirror, const settings::MirrorInput& input,
                                            const settings::Flow& flow, const settings::Parts& parts,
                                            RemarkList& remarks);

// `connector` is the connector's whole config, as Connect sees it.
void add_mirror(Reading& reading, Mirror mirror, std::optional<core::TopicRules> rules,
                const settings::Assignments& connector);

void find_loops(Reading& reading);

}  // namespace mirrorlab::check
