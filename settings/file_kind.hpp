#pragma once

#include <initializer_list>

#include "settings/setting.hpp"

// Whose config file this is. Kafka's programs share some keys, so one's file would pass for another's at its defaults.
namespace mirrorlab::settings {

enum class FileKind { mirror, broker, worker, connector, consumer };

bool is_for_mirror(const Entries& entries);

// Throws if a key marks the file as one of `kinds`. `wanted` is what it should be, as in "a producer's".
void refuse_kinds(const Entries& entries, std::initializer_list<FileKind> kinds, std::string_view wanted,
                  const std::string& fix);

void warn_if_empty(const Entries& entries, const std::string& file, Warnings& warnings);

}  // namespace mirrorlab::settings
