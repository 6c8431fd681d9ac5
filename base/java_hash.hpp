#pragma once

#include <cstdint>
#include <string_view>

namespace mirrorlab {

// String.hashCode() of an ASCII name. Kafka spreads work by it, so uneven spreads depend on it.
constexpr std::uint32_t java_hash(std::string_view text) {
  std::uint32_t hash = 0;
  for (const char letter : text) hash = 31 * hash + static_cast<unsigned char>(letter);
  return hash;
}

}  // namespace mirrorlab
