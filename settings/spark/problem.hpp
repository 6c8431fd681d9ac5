#pragma once

#include <string>
#include <vector>

#include "settings/setting.hpp"

namespace mirrorlab::settings::spark {

// Something wrong with one line. Reading goes on past it, with the key at its default if its value is unusable.
struct Problem {
  enum class Kind {
    // Spark does not start.
    bad_value,
    conflict,          // Values that are each fine, and that Spark refuses together.
    forbidden_option,  // A JVM option that Spark keeps for itself.
    fatal_option,      // One that this JVM refuses.
    // Spark starts.
    ignored_option,
    deprecated_option,
    foreign_key,  // It does not begin with "spark.".
    unknown_key,
    unlisted_key,  // In one of Spark's groups, and near none of its keys.
    absent_key,    // Not in this release.
    // Nothing is wrong for Spark, but a simulation cannot follow.
    placeholder,
    unmodelled,
  };

  Kind kind{};
  Entry entry;
  std::string cause;
  std::string fix;

  [[nodiscard]] bool stops_spark() const { return kind <= Kind::fatal_option; }
};

using Problems = std::vector<Problem>;

}  // namespace mirrorlab::settings::spark
