#pragma once

#include <span>
#include <string>

#include "experiment/result.hpp"
#include "testbed/report/page.hpp"

// The larger parts of the summary, and what it shares with the HTML report.
namespace mirrorlab::report {

struct Statement {
  std::string lead;
  std::string text;
  Tone tone = Tone::plain;
};

// What a reader must see first.
struct Judgement {
  Statement headline;
  std::vector<Statement> findings;
  std::vector<std::string> shortfalls;  // One for each expectation that is not met.
};

Judgement judgement_of(const Result& result);
std::string wanted_by(const Expectation& expectation, const Value& actual);

// The metrics of one pipeline or cluster, by their short names.
Page::Rows metrics_rows(const Result& result, const std::string& owner);
// "dr java-3.9, primary 3.9".
std::string versions_text(const Result& result);
std::span<const double> series(const Result& result, const std::string& name);

void add_verdict(Page& page, const Result& result);
void add_lag_chart(Page& page, const Result& result, const std::string& pipeline);
void add_events(Page& page, const Result& result);

bool is_fault(const RunEvent& event);

}  // namespace mirrorlab::report
