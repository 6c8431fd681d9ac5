#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/wording.hpp"

namespace mirrorlab::check {
namespace {

constexpr double usable_share = 0.8;  // The worker itself and the collector need the rest.
constexpr double stock_heap = 2.0 * 1024 * 1024 * 1024;

}  // namespace

extern const Rule heap{
    .code = "CAP002",
    .summary = "the tasks' buffers can outgrow the heap",
    .why =
        "Each task has a producer that fills its whole `buffer.memory` as soon as the target is slow, and a consumer "
        "that holds at least one fetch. The heap comes from Strimzi's file, `--heap` or the scenario. Without those, "
        "Kafka's scripts give 2 GiB, and one worker is assumed.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& mirror : setup.kafka.mirrors) {
        if (mirror.heap.value > mirror.memory.value && !mirror.heap.key.empty()) {
          findings.warn(mirror.heap,
                        "the heap of " + size_text(mirror.heap.value) + " is larger than the pod's " +
                            size_text(mirror.memory.value) + ", so the pod is killed before the JVM needs to collect",
                        "lower -Xmx to three quarters of resources.limits.memory");
        }
        const auto buffer = mirror.producer["buffer.memory"];
        const double partitions =
            is_known(mirror.partitions.value) ? std::ceil(mirror.partitions.value / mirror.tasks()) : 1;
        const double fetch = std::min(partitions * mirror.consumer["max.partition.fetch.bytes"].number(),
                                      mirror.consumer["fetch.max.bytes"].number());
        const double need = mirror.tasks_a_worker() * (buffer.number() + fetch);
        const bool is_stated = is_known(mirror.heap.value);
        const double heap = is_stated ? mirror.heap.value : stock_heap;
        if (!(need > usable_share * heap)) continue;
        const auto message = fmt::format(
            "{:.0f} tasks on a worker, each with {} of buffer and {} of fetched records, can hold {}, and the heap is "
            "{}{}",
            mirror.tasks_a_worker(), size_text(buffer.number()), size_text(fetch), size_text(need), size_text(heap),
            is_stated ? "" : " unless KAFKA_HEAP_OPTS raises it");
        const double fitting = std::floor(heap / 2 / mirror.tasks_a_worker());
        findings.add(is_stated || need > 8 * stock_heap ? Severity::warning : Severity::note,
                     buffer.is_set() || mirror.heap.key.empty() ? Place(buffer) : Place(mirror.heap), message,
                     fmt::format("give each worker {} of heap, add workers, or set {}{}", size_text(2 * need),
                                 mirror.producer.line(buffer.name, fitting),
                                 is_stated ? "" : "; --heap and --workers state what you have"));
      }
    }};

}  // namespace mirrorlab::check
