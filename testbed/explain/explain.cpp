#include "testbed/explain/subject.hpp"

namespace mirrorlab::explain {

std::string explain(const Scenario& scenario, const Pipeline& pipeline, const Outcome& outcome,
                    const std::vector<RunEvent>& events) {
  Subject subject(scenario, pipeline, outcome, events);
  if (subject.total.produced == 0) return "No record reached its source, so this run says nothing about it.\n";
  for (const auto part :
       {explain_loss, explain_failure, explain_pace, explain_delay, explain_reordering, explain_duplicates})
    part(subject);
  return subject.text();
}

}  // namespace mirrorlab::explain
