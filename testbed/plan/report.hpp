#pragma once

#include "testbed/plan/plan.hpp"
#include "testbed/report/style.hpp"

// A plan or an estimate, for people.
namespace mirrorlab::plan {

std::string summary(const Plan& plan, report::Style style);
std::string summary(const Estimate& estimate, report::Style style);

// `command` is the one that repeats it.
std::string html(const Plan& plan, const std::string& command);

}  // namespace mirrorlab::plan
