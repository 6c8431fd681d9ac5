#include "testbed/calibrate/live/trials.hpp"

#include <fmt/core.h>

#include <array>

#include "base/format.hpp"
#include "testbed/calibrate/measurement.hpp"

namespace mirrorlab::calibrate {
namespace {

using settings::Compression;

constexpr auto all_flows = std::to_array<Flow>({
    {"small", 16 * KiB},
    {"large", 512 * KiB},
    {"gzip", 64 * KiB, Compression::gzip},
    {"snappy", 64 * KiB, Compression::snappy},
    {"lz4", 64 * KiB, Compression::lz4},
    {"zstd", 64 * KiB, Compression::zstd},
});
constexpr const Flow& small = all_flows[0];
constexpr const Flow& large = all_flows[1];
constexpr const Flow& gzip = all_flows[2];
constexpr const Flow& snappy = all_flows[3];
constexpr const Flow& lz4 = all_flows[4];
constexpr const Flow& zstd = all_flows[5];

constexpr std::array all_trials{
    // Record size parts records from bytes, and batch size parts bytes from requests.
    Trial{small, 100, 150'000, 1},
    Trial{large, 100, 150'000, 4},
    Trial{small, 1000, 40'000, 1},
    Trial{large, 1000, 60'000, 4},
    Trial{small, 10'000, 4000, 4},
    Trial{large, 10'000, 6000, 1},
    // A task that keeps up polls often, for a few records.
    Trial{small, 1000, 750, 1, 500},
    Trial{large, 200, 15'000, 4, 10'000},
    Trial{gzip, 1000, 15'000, 4},
    Trial{snappy, 1000, 40'000, 4},
    Trial{lz4, 1000, 40'000, 4},
    Trial{zstd, 1000, 30'000, 4},
    Trial{large, 4000, 12'000, 4, 0, Compression::lz4},
    Trial{large, 4000, 12'000, 4, 0, Compression::zstd},
    // Chosen before they were measured, with sizes, rates and mixtures that the fit does not see.
    Trial{small, 700, 60'000, 6, 0, Compression::none, true},
    Trial{large, 2500, 20'000, 1, 0, Compression::none, true},
    Trial{small, 800, 3000, 6, 2000, Compression::none, true},
    Trial{large, 400, 6000, 3, 4000, Compression::none, true},
    Trial{snappy, 400, 70'000, 3, 0, Compression::lz4, true},
    Trial{zstd, 1500, 20'000, 6, 0, Compression::none, true},
};

}  // namespace

std::span<const Flow> flows() { return all_flows; }
std::span<const Trial> trials() { return all_trials; }

std::string name_of(const Trial& trial) {
  std::string name = fmt::format("{} {} in {}; {} KiB", format_bytes(static_cast<double>(trial.record_size)),
                                 trial.rate > 0 ? fmt::format("at {}/s", trial.rate) : "backlog", trial.partitions,
                                 trial.flow.batch_size / KiB);
  if (trial.source != Compression::none) name += fmt::format(" from {}", word_for(trial.source));
  if (trial.flow.compression != Compression::none) name += fmt::format(" to {}", word_for(trial.flow.compression));
  return name;
}

}  // namespace mirrorlab::calibrate
