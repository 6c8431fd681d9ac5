#pragma once

#include <initializer_list>

#include "settings/setting.hpp"

// Whose config file this is. Kafka's programs share some keys, so one's file would pass for another's at its defaults.
namespace mirrorlab::settings {

enum class FileKind {
  mirror,  // An mm2.properties.
  broker,
  worker,
  connector,  // In JSON or as properties.
  consumer,
  producer,
  strimzi,
  spark,
  aerospike,
  xdr_statistics,
  other,  // Sets nothing, or belongs to Log4j or ZooKeeper, whose files lie beside Kafka's.
};

// As in "the file of a broker".
std::string_view owner_of(FileKind kind);

// Nothing in the file is known.
class UnknownKind : public InputError {
 public:
  using InputError::InputError;
};

// By the contents; the name only breaks a tie. Throws UnknownKind, or InputError for a scenario.
FileKind tell_kind(std::string_view bytes, const std::string& file);

bool is_for_mirror(const Entries& entries);

// Throws if a key marks the file as one of `kinds`. `wanted` is what it should be, as in "a producer's".
void refuse_kinds(const Entries& entries, std::initializer_list<FileKind> kinds, std::string_view wanted,
                  const std::string& fix);

void warn_if_empty(const Entries& entries, const std::string& file, Warnings& warnings);

}  // namespace mirrorlab::settings
