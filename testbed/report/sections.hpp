#pragma once

#include <string>

#include "experiment/result.hpp"
#include "testbed/report/page.hpp"

// The larger parts of the summary, one a file.
namespace mirrorlab::report {

void add_verdict(Page& page, const Result& result);
void add_lag_chart(Page& page, const Result& result, const std::string& pipeline);
void add_events(Page& page, const Result& result);

bool is_fault(const RunEvent& event);

}  // namespace mirrorlab::report
