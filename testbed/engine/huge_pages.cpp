#include "testbed/engine/huge_pages.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <vector>

namespace mirrorlab::engine {
namespace {

constexpr std::size_t fewest_partitions = 2000;
constexpr int heap_step = 64 * MiB;

char* end_of_heap() { return static_cast<char*>(sbrk(0)); }

}  // namespace

HugePages::HugePages(const Scenario& scenario) {
  std::size_t partitions = 0;
  for (const Cluster& cluster : scenario.clusters) {
    for (const Topic& topic : cluster.topics) partitions += topic.assignment.size();
  }
  if (partitions < fewest_partitions) return;
  advised_to_ = end_of_heap();
  // Advice counts only for pages that are still untouched, so the heap grows in large steps, the first of them now.
  mallopt(M_TOP_PAD, heap_step);
  mallopt(M_MMAP_THRESHOLD, heap_step / 2);
  std::vector<char> first_step;
  first_step.reserve(heap_step / 4);
  extend();
}

void HugePages::extend() {
  if (advised_to_ == nullptr) return;
  char* const end = end_of_heap();
  if (end > advised_to_) madvise(advised_to_, static_cast<std::size_t>(end - advised_to_), MADV_HUGEPAGE);
  advised_to_ = end;
}

}  // namespace mirrorlab::engine
