#pragma once

#include <optional>

#include "base/version.hpp"
#include "settings/spark/problem.hpp"

namespace mirrorlab::settings::spark {

// What is wrong with a key that the catalogue lacks, or has only as one of an open group. Nothing is if it may be an
// application's own, since Spark passes every "spark." key on.
std::optional<Problem> judge_stray(const Entry& entry, bool in_open_group, Version version);

}  // namespace mirrorlab::settings::spark
