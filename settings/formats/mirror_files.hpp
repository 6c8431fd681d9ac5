#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "settings/formats/connect.hpp"

// Reads a mirror's files in any of its formats, which are told apart by content.
namespace mirrorlab::settings {

enum class MirrorFormat {
  dedicated,  // An mm2.properties.
  worker,     // A Connect worker's properties.
  connector,  // JSON of Connect's REST API, or a standalone worker's connector properties.
  strimzi,
  unmarked,  // Properties that could add to an mm2.properties or a worker's, or be some other program's.
};

struct MirrorFile {
  std::string name;
  MirrorFormat format = MirrorFormat::unmarked;
  Entries entries;                       // Of a file in properties syntax.
  std::vector<ConnectCluster> clusters;  // One for each Strimzi resource; or one with no worker, for connectors.
};

// Throws InputError if the file cannot be read, is a template, or is JSON or YAML of something else.
MirrorFile read_mirror_file(std::string_view bytes, const std::string& name, Remarks remarks);

// What several files describe together: a dedicated MirrorMaker 2, or Connect clusters.
struct MirrorFiles {
  Entries dedicated;
  std::vector<ConnectCluster> clusters;

  [[nodiscard]] bool on_connect() const { return !clusters.empty(); }
};

// Later files win. Workers' properties and connectors make one cluster. Throws InputError if the formats do not mix.
MirrorFiles combine(std::vector<MirrorFile> files);

}  // namespace mirrorlab::settings
