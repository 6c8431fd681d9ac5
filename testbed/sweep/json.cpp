#include "experiment/json.hpp"

#include "testbed/sweep/output.hpp"

namespace mirrorlab::sweep {
namespace {

Json json_of(const Rows& table, const Row& row) {
  Json json;
  for (const auto& path : table.paths) json[path] = row.setting(path) != nullptr ? Json(*row.setting(path)) : Json();
  json["seed"] = row.seed;
  json["passed"] = row.passed;
  json["error"] = or_null(row.error);
  for (std::size_t index = 0; index < table.metrics.size(); ++index) {
    json[table.metrics[index]] = as_json(row.metrics[index]);
  }
  return json;
}

}  // namespace

std::string to_json(const Sweep& sweep) {
  const Rows& table = sweep.table();
  const Tally tally = tally_of(table.rows);
  auto text = ascii_line({{"version", format_version},
                          {"scenario", sweep.design().name()},
                          {"runs", table.rows.size()},
                          {"resumed", sweep.resumed()},
                          {"passed", tally.passed},
                          {"unmet", tally.unmet},
                          {"errors", tally.errors},
                          {"warnings", sweep.design().warnings()},
                          {"settings", table.paths}});
  // Row by row, since one tree of them all would take many times the memory.
  text.back() = ',';
  text += "\"rows\":[";
  for (const Row& row : table.rows) text += ascii_line(json_of(table, row)) + ',';
  text.back() = ']';
  return text + '}';
}

}  // namespace mirrorlab::sweep
