#pragma once

#include <cstddef>

// With thousands of partitions a run mostly waits for memory. Whoever is about to visit several of them asks for
// all first, so that the waits overlap. None of this changes a result.
namespace mirrorlab {

inline void prefetch_bytes(const void* start, std::size_t size) {
  constexpr std::size_t cache_line = 64;
  const auto* bytes = static_cast<const char*>(start);
#pragma GCC unroll 16
  for (std::size_t at = 0; at < size; at += cache_line) __builtin_prefetch(bytes + at);
  __builtin_prefetch(bytes + size - 1);
  // Without this, GCC takes a function that only prefetches for one that does nothing, and drops the calls to it.
  asm volatile("");
}

template <typename Object>
void prefetch(const Object& object) {
  prefetch_bytes(&object, sizeof object);
}

// A vector's last item, and the place of the next.
template <typename Items>
void prefetch_back(const Items& items) {
  if (items.empty()) return;
  prefetch(items.back());
  if (items.size() < items.capacity()) prefetch_bytes(items.data() + items.size(), sizeof items.back());
}

}  // namespace mirrorlab
