#pragma once

#include <string>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/units.hpp"

// The limits that YAML and JSON share. Each function throws InputError.
namespace mirrorlab::settings {

inline void require_small_document(std::size_t bytes, const std::string& file, const char* fix) {
  constexpr std::size_t most = 4;
  if (bytes > most * MiB) throw InputError({file}, "this is larger than " + std::to_string(most) + " MiB", fix);
}

inline void require_shallow(std::size_t depth, const Location& where) {
  constexpr std::size_t most = 32;
  if (depth > most) throw InputError(where, "this is nested over " + counted(most, "level") + " deep", "flatten it");
}

// For a map in which a key is looked for one member after another. Repeated keys count.
inline void require_few_members(std::size_t members, const Location& where) {
  constexpr std::size_t most = 10'000;
  if (members <= most) return;
  throw InputError(where, "this map has over " + counted(most, "key"), "check that it is the right file");
}

}  // namespace mirrorlab::settings
