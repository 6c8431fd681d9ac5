#pragma once

#include <optional>

#include "settings/spark/keys.hpp"
#include "settings/spark/problem.hpp"

namespace mirrorlab::settings::spark {

// One application's settings, checked against the catalogue. It throws nothing: what is wrong goes into `problems`.
class Values {
 public:
  Values(const Entries& entries, Version version, Problems& problems);

  [[nodiscard]] Version version() const { return version_; }
  // The line that gives the key a value that Spark uses and that can be read here.
  [[nodiscard]] const Entry* origin(const Key& key) const;
  [[nodiscard]] const Origins& origins() const { return set_; }
  // Whether some line sets it, be it to a placeholder or a bad value.
  [[nodiscard]] bool is_written(const Key& key) const { return written_.contains(key.name); }

  // Each gives the default of a key that is not set, and zero if it has none.
  [[nodiscard]] std::string text(const Key& key) const;
  [[nodiscard]] bool flag(const Key& key) const;
  [[nodiscard]] std::int64_t number(const Key& key) const;
  [[nodiscard]] double decimal(const Key& key) const;
  [[nodiscard]] Duration time(const Key& key) const;
  [[nodiscard]] Bytes size(const Key& key) const;

 private:
  void accept(const Entry& entry, Problems& problems);

  Version version_;
  Origins set_;
  Origins written_;
};

}  // namespace mirrorlab::settings::spark
