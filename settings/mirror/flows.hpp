#pragma once

#include <string>
#include <vector>

#include "settings/mirror_config.hpp"
#include "settings/remarks.hpp"

// Which clusters and flows an mm2.properties describes.
namespace mirrorlab::settings {

struct Flow {
  std::string source;
  std::string target;

  [[nodiscard]] std::string name() const { return source + "->" + target; }
  bool operator==(const Flow&) const = default;
};

struct Layout {
  std::vector<std::string> aliases;
  std::vector<Flow> workers;  // The flows that MirrorMaker starts a worker for, if only for heartbeats.
  std::vector<Flow> enabled;  // Those of them that copy topics.
};

// The release whose rules the mirror follows: its client's, or the newest if that is librdkafka.
Version mirror_maker_version(const MirrorInput& input);

Layout read_layout(const MirrorInput& input, Remarks remarks = {});

// The flow to simulate. Throws if that is not clear, or if it would copy nothing.
Flow choose_flow(const MirrorInput& input, const Layout& layout, Warnings& warnings);

}  // namespace mirrorlab::settings
