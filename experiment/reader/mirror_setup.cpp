#include "experiment/reader/mirror_setup.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/format.hpp"
#include "experiment/files.hpp"
#include "settings/file_kind.hpp"
#include "settings/formats/pods.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::reader {
namespace {

int whole_cores(Reading& reading, const settings::Entry& limit, double cores) {
  const int whole = std::max(1, static_cast<int>(std::floor(cores + 1e-9)));
  if (std::abs(cores - whole) > 1e-6) {
    reading.warn(limit.where,
                 fmt::format("the limit {} is simulated as {}, so the real workers have {} CPU than these",
                             settings::shown_entry(limit), counted(whole, "core"), cores < whole ? "less" : "more"),
                 fmt::format("read cpu_peak against {:.2f}, not 1", cores / whole));
  }
  return whole;
}

}  // namespace

settings::MirrorFiles read_mirror_files(Reading& reading, const Node* paths) {
  if (paths == nullptr) return {};
  std::vector<settings::MirrorFile> files;
  std::size_t entries = 0;
  for (const auto* path : one_or_more(*paths)) {
    const auto named = open_config_file(reading, *path);
    const auto& file = files.emplace_back(settings::read_mirror_file(named.bytes, named.name, reading.warnings));
    require_few_settings(entries += file.entries.size(), {file.name});
    if (file.clusters.empty()) settings::warn_if_empty(file.entries, file.name, reading.warnings);
  }
  return settings::combine(std::move(files));
}

void apply_pods(Reading& reading, const Section& section, const settings::Pods& pods, Pipeline& pipeline) {
  const auto* stated = section.find("host");
  const auto is_open = [&](const char* key) { return stated == nullptr || stated->find(key) == nullptr; };
  HostSpec& host = pipeline.host;
  if (section.find("workers") == nullptr) pipeline.workers = settings::replicas_of(pods);
  if (is_open("cores") && pods.cpu_limit) {
    host.cores = whole_cores(reading, *pods.cpu_limit, settings::cores_of(pods).value_or(1));
  }
  if (is_open("memory")) host.memory = settings::memory_of(pods).value_or(host.memory);
  if (!is_open("heap")) return;
  host.heap = settings::heap_of(pods, host.memory).value_or(host.heap);
  const auto size = [](Bytes bytes) { return format_bytes(static_cast<double>(bytes)); };
  if (pods.max_heap && host.heap > host.memory) {
    reading.warn(
        pods.max_heap->where,
        fmt::format("the heap ({}) is larger than the pod's memory ({}), and being killed for that is not modelled",
                    size(host.heap), size(host.memory)),
        "lower -Xmx or raise resources.limits.memory");
  } else if (!pods.max_heap && !pods.memory_limit && is_open("memory")) {
    reading.warn(
        pods.where,
        fmt::format("with no memory limit and no -Xmx, the heap follows the node's memory: it is taken to be {} of {}",
                    size(host.heap), size(host.memory)),
        "set resources.limits.memory, or give the pipeline's host the node's `memory`");
  }
}

}  // namespace mirrorlab::reader
