#include "testbed/explain/outcome.hpp"
namespace mirrorlab::explain {
std::string explain(const Scenario&, const Pipeline&, const Outcome&, const std::vector<RunEvent>&) { return ""; }
}  // namespace mirrorlab::explain
