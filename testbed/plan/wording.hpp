#pragma once

#include "testbed/plan/plan.hpp"

// The sentences that the terminal, the report and the JSON share.
namespace mirrorlab::plan {

// The lowest and the highest, over every run that confirmed the plan.
std::pair<Value, Value> spread_of(const Plan& plan, const Expectation& expectation);

// "right", "too_many", "too_few", or "fails" if it has enough tasks and still misses the goal.
std::string_view rule_verdict(const Scaling& scaling);
std::string rule_text(const Scaling& scaling, bool feasible);

std::string obstacle_text(const Plan& plan, const Bottleneck& obstacle);
std::string limit_text(const Plan& plan, const LoadLimit& limit);

// "dr.lost is 3, wanted 0".
std::string unmet_text(const std::vector<Verdict>& verdicts);

}  // namespace mirrorlab::plan
