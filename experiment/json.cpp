#include "experiment/json.hpp"

namespace mirrorlab {

std::string utf8_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }
std::string ascii_line(const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace); }
std::string ascii_indented(const Json& json) { return json.dump(2, ' ', true, Json::error_handler_t::replace); }

Json as_json(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return *whole;
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return nullptr;
}

Json as_json(const Fields& fields) {
  auto json = Json::object();
  for (const auto& [name, value] : fields) json[name] = as_json(value);
  return json;
}

Json as_json(const std::vector<Verdict>& verdicts) {
  auto list = Json::array();
  for (const auto& [expectation, actual, met] : verdicts) {
    Json json{{"metric", expectation.metric}, {"met", met}, {"actual", as_json(actual)}};
    if (expectation.equals) json["equals"] = as_json(*expectation.equals);
    if (expectation.min) json["min"] = *expectation.min;
    if (expectation.max) json["max"] = *expectation.max;
    list.push_back(std::move(json));
  }
  return list;
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json or_null(std::optional<double> number) { return number ? Json(*number) : Json(); }

}  // namespace mirrorlab
