#pragma once

#include "testbed/report/style.hpp"
#include "testbed/sweep/sweep.hpp"

// A finished sweep, for programs and for people.
namespace mirrorlab::sweep {

struct Tally {
  std::int64_t passed = 0;
  std::int64_t unmet = 0;
  std::int64_t errors = 0;
};

Tally tally_of(std::span<const Row> rows);

// One object on one line.
std::string to_json(const Sweep& sweep);

// The verdict, then a line for each point.
std::string summary(const Sweep& sweep, report::Style style);

}  // namespace mirrorlab::sweep
