#pragma once

#include <cstddef>

#include "base/units.hpp"

// Far beyond real use. They keep a slip from exhausting memory, and a run's sums within 64 bits.
// docs/limits.md states each.
namespace mirrorlab::reader::limits {

inline constexpr std::size_t file_bytes = 32 * MiB;
inline constexpr std::size_t named_bytes = 256 * MiB;  // A file counts each time that a scenario names it.
inline constexpr int config_lines = 200'000;
inline constexpr int config_settings = 10'000;  // In one map, or the config files of one cluster or pipeline.
inline constexpr std::size_t topic_config_bytes = 256 * MiB;
inline constexpr int csv_rows = 1'000'000;
inline constexpr int csv_columns = 20'000;
inline constexpr int csv_cells = 25'000'000;

inline constexpr std::size_t name_length = 100;
inline constexpr std::size_t sites = 100;
inline constexpr std::size_t things = 100;  // Of links, clusters and pipelines, each.
inline constexpr std::size_t loads_or_faults = 10'000;
inline constexpr int brokers = 1000;
inline constexpr int workers = 1000;
inline constexpr int cores = 4096;
inline constexpr int tasks = 100'000;
inline constexpr int replicas = 32;
inline constexpr int partitions = 500'000;        // In all clusters together.
inline constexpr std::size_t shares = 5'000'000;  // Each partition counts once for each load that writes to it.
inline constexpr int repeats = 100'000;
inline constexpr Duration run_time = 30 * 24h;  // For `duration` and for `drain`.
inline constexpr Bytes record_size = 1 * GiB;
inline constexpr BytesPerSecond load_rate = 1e12;
inline constexpr double backlog_bytes = 1e15;

// Of a whole scenario.
inline constexpr std::int64_t hosts = 10'000;
inline constexpr std::int64_t all_replicas = 3'000'000;
inline constexpr std::int64_t partitions_read = 1'000'000;
inline constexpr std::int64_t all_repeats = 1'000'000;
inline constexpr std::int64_t ticks = 1'000'000'000;
inline constexpr std::int64_t partition_ticks = 1'000'000'000'000;
inline constexpr std::int64_t partition_faults = 1'000'000'000;
inline constexpr double all_bytes = 1e17;

}  // namespace mirrorlab::reader::limits
