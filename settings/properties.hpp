#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "settings/remarks.hpp"
#include "settings/setting.hpp"

namespace mirrorlab::settings {

// Reads a file's bytes as Java's Properties.load does, and warns where that is not what the writer meant.
Entries read_properties(std::string_view bytes, const std::string& file, Remarks remarks);

// Whether the reader has already warned that this entry's key is not the one that its writer meant.
bool is_misread(const Entry& entry);

// Throws a fuller error if `attempt` would not fail in this way without the mark.
void blame_byte_order_mark(const InputError& error, Entries entries,
                           const std::function<void(const Entries&)>& attempt);

// Returns resolve(entries). If that fails only because a byte-order mark hides a key, the error says so.
template <typename Resolve>
auto minding_byte_order_mark(const Entries& entries, const Resolve& resolve, Warnings& warnings) {
  try {
    return resolve(entries, warnings);
  } catch (const InputError& error) {
    blame_byte_order_mark(error, entries, [&](const Entries& clean) {
      Warnings unused;
      resolve(clean, unused);
    });
    throw;
  }
}

}  // namespace mirrorlab::settings
