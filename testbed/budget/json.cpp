#include "experiment/json.hpp"
#include "testbed/budget/budget.hpp"

namespace mirrorlab::budget {
namespace {

Json json_of(const Survival& survival) {
  Json json{{"seconds", to_seconds(survival.length)},
            {"at_least", !survival.beyond},
            {"limited_by", survival.beyond ? Json(survival.beyond->cause) : Json()},
            {"error", survival.beyond ? Json(survival.beyond->error) : Json()},
            {"worst_ending", nullptr}};
  if (survival.ending) json["worst_ending"] = survival.ending == Ending::replaced ? "replaced" : "returns";
  Json seen = Json::array();
  const auto add = [&](const std::string& harm, Risk risk) {
    json[harm] = risk != Risk::ruled_out;
    if (risk == Risk::seen) seen.push_back(harm);
  };
  add("can_duplicate", survival.risks.duplicates);
  add("can_reorder", survival.risks.reordering);
  add("can_lose", survival.risks.loss);
  json["seen"] = seen;
  json["stalls"] = survival.stalls;
  return json;
}

Json json_of(const Change& change) {
  return {{"key", change.key},
          {"value", change.value},
          {"in_file", change.in_file},
          {"line", change.in_file ? Json(change.line) : Json()},
          {"place", change.in_file ? Json(change.place) : Json()},
          {"replaces", change.replaces ? Json(change.replaces->text()) : Json()}};
}

Json goal_of(const Answer& answer) {
  if (!answer.question.survive) return nullptr;
  Json changes = answer.met() ? Json::array() : Json();
  for (const auto& change : answer.remedy) changes.push_back(json_of(change));
  return {{"seconds", to_seconds(*answer.question.survive)}, {"met", answer.met()}, {"changes", changes}};
}

}  // namespace

std::string to_json(const Subject& subject, const Answer& answer) {
  Json survives;
  for (const Outage outage : all_outages) survives[std::string(name_of(outage))] = nullptr;
  for (const auto& survival : answer.survivals) survives[std::string(name_of(survival.outage))] = json_of(survival);
  const Json json{{"version", 1},
                  {"client", subject.producer().client.name()},
                  {"seeds", answer.question.seeds},
                  {"limit", to_seconds(answer.question.limit)},
                  {"rules",
                   {{"retries_x_backoff", answer.rules.retries_x_backoff},
                    {"delivery_timeout", or_null(answer.rules.delivery_timeout)}}},
                  {"keeps_up", answer.keeps_up},
                  {"survives", survives},
                  {"survive", goal_of(answer)},
                  {"warnings", answer.warnings}};
  return ascii_indented(json);
}

}  // namespace mirrorlab::budget
