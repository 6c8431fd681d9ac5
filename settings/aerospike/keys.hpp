#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/version.hpp"

// Every key of aerospike.conf, from 4.0 to 8.1.
namespace mirrorlab::settings::aerospike {

inline constexpr Version oldest_release{4, 0, 0};
inline constexpr Version newest_modelled{4, 9, Version::last_patch};
inline constexpr Version new_xdr{5, 0, 0};
inline constexpr Version newest_known{8, 1, Version::last_patch};
inline constexpr Version no_release{99, 0, 0};

// What follows a key on its line.
enum class Form {
  text,  // Left unchecked.
  flag,
  number,  // It may end in K, M, G, T or P, each a power of 1024.
  seconds,
  port,
  choice,
  block,
  named_block,
  path_and_size,
  host_and_port,
  host_name_and_port,
};

struct Key {
  std::string_view block;  // The path of its block, as in "xdr/datacenter"; empty at the top.
  std::string_view name;
  Form form = Form::text;
  Version since = oldest_release;
  Version until = no_release;         // The first release that refuses it.
  Version ignored_from = no_release;  // The first that accepts it and does nothing.
  std::uint64_t least = 0;
  std::uint64_t most = UINT64_MAX;
  std::string_view choices;  // Separated by blanks.

  [[nodiscard]] bool is_in(Version version) const { return since <= version && version < until; }
};

std::span<const Key> all_keys();

// The key as that release has it, else as some other does, else null.
const Key* find_key(std::string_view block, std::string_view name, Version version);

// Whether each line with this key adds to the last rather than replacing it.
bool may_repeat(const Key& key);

// What took the place of an XDR key in 5.0, or what it took the place of. Empty if nothing did.
std::string_view counterpart_of(std::string_view name);

}  // namespace mirrorlab::settings::aerospike
