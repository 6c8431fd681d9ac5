#include "experiment/result_json.hpp"

#include <limits>

#include "base/error.hpp"
#include "experiment/json.hpp"

namespace mirrorlab {
namespace {

Value read_value(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.get<std::string>();
}

double read_number(const Json& json) {
  return json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
}

Fields read_fields(const Json& json) {
  Fields fields;
  for (const auto& item : json.items()) fields.emplace_back(item.key(), read_value(item.value()));
  return fields;
}

Verdict read_verdict(const Json& json) {
  Verdict verdict;
  json.at("metric").get_to(verdict.expectation.metric);
  json.at("met").get_to(verdict.met);
  verdict.actual = read_value(json.at("actual"));
  if (json.contains("equals")) verdict.expectation.equals = read_value(json.at("equals"));
  if (json.contains("min")) verdict.expectation.min = read_number(json.at("min"));
  if (json.contains("max")) verdict.expectation.max = read_number(json.at("max"));
  return verdict;
}

Json write_event(const RunEvent& event) {
  return {{"at", event.at}, {"kind", event.kind}, {"where", event.where}, {"message", event.message}};
}

RunEvent read_event(const Json& json) {
  return {.at = read_number(json.at("at")),
          .kind = json.at("kind").get<std::string>(),
          .where = json.at("where").get<std::string>(),
          .message = json.at("message").get<std::string>()};
}

template <typename Item>
Json write_list(const std::vector<Item>& items, Json (*write)(const Item&)) {
  auto json = Json::array();
  for (const auto& item : items) json.push_back(write(item));
  return json;
}

template <typename Item>
std::vector<Item> read_list(const Json& json, Item (*read)(const Json&)) {
  std::vector<Item> items;
  items.reserve(json.size());
  for (const auto& item : json) items.push_back(read(item));
  return items;
}

Result read_result(const Json& json) {
  if (json.at("version") != result_format_version) throw RunError("this result was written in another format version");
  Result result;
  json.at("backend").get_to(result.backend);
  json.at("scenario").get_to(result.scenario);
  json.at("seed").get_to(result.seed);
  result.versions = read_fields(json.at("versions"));
  result.metrics = read_fields(json.at("metrics"));
  result.expectations = read_list(json.at("expectations"), read_verdict);
  for (const auto& item : json.at("explanations").items()) {
    result.explanations.emplace_back(item.key(), item.value().get<std::string>());
  }
  result.events = read_list(json.at("events"), read_event);
  for (const auto& item : json.at("tables").items()) {
    result.tables.push_back({item.key(), read_list(item.value(), read_fields)});
  }
  for (const auto& item : json.at("timeline").items()) {
    result.timeline.push_back({item.key(), read_list(item.value(), read_number)});
  }
  json.at("warnings").get_to(result.warnings);
  json.at("not_modelled").get_to(result.not_modelled);
  const auto& run = json.at("run");
  result.run = {.simulated_time = read_number(run.at("simulated_time")),
                .wall_time = read_number(run.at("wall_time")),
                .requests = run.at("requests").get<std::int64_t>()};
  return result;
}

}  // namespace

std::string to_json(const Result& result) {
  Json json{{"version", result_format_version}, {"backend", result.backend}, {"scenario", result.scenario}};
  json["seed"] = result.seed;
  json["passed"] = result.passed();
  json["versions"] = as_json(result.versions);
  json["metrics"] = as_json(result.metrics);
  json["expectations"] = as_json(result.expectations);
  json["explanations"] = Json::object();
  for (const auto& [pipeline, text] : result.explanations) json["explanations"][pipeline] = text;
  json["events"] = write_list(result.events, write_event);
  json["tables"] = Json::object();
  for (const auto& table : result.tables) json["tables"][table.name] = write_list(table.rows, as_json);
  json["timeline"] = Json::object();
  for (const auto& series : result.timeline) json["timeline"][series.name] = series.values;
  json["warnings"] = result.warnings;
  json["not_modelled"] = result.not_modelled;
  json["run"] = {{"simulated_time", result.run.simulated_time},
                 {"wall_time", result.run.wall_time},
                 {"requests", result.run.requests}};
  return utf8_line(json);
}

Result result_from_json(std::string_view json) {
  try {
    return read_result(Json::parse(json));
  } catch (const Json::exception& error) {
    throw RunError(std::string("this is not a Mirrorlab result: ") + error.what());
  }
}

}  // namespace mirrorlab
