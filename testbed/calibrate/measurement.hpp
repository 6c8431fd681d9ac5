#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "settings/client_config.hpp"

namespace mirrorlab::calibrate {

// In the order of settings::Compression.
inline constexpr auto codec_words = std::to_array<std::string_view>({"none", "gzip", "snappy", "lz4", "zstd"});
constexpr std::string_view word_for(settings::Compression codec) { return codec_words[static_cast<int>(codec)]; }

// The work done in a stretch of time, and the seconds of CPU that it took. A count that was not taken is 0.
struct Measurement {
  std::string name;
  bool held_out = false;  // It is predicted, but has no say in the fit.

  settings::Compression compression = settings::Compression::none;
  bool source_compressed = false;
  double records = 0;
  double bytes = 0;  // Of uncompressed payload.
  double polls = 0;
  double requests = 0;
  double sent_bytes = 0;
  double cpu = 0;          // Of the whole worker.
  double network_cpu = 0;  // The part of that which its producers' network threads took.

  double broker_requests = 0;
  double broker_bytes = 0;
  double broker_cpu = 0;
};

struct Measurements {
  settings::ClientFamily client = settings::ClientFamily::java;
  std::string source;  // Where they were taken, or the file that they came from.
  std::vector<Measurement> rows;
  std::vector<std::string> warnings;
};

}  // namespace mirrorlab::calibrate
