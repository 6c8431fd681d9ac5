#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "experiment/result.hpp"

// What the writers of JSON share. It is slow to compile, so no other header includes it.
namespace mirrorlab {

using Json = nlohmann::ordered_json;

// In all three, a number that is not finite becomes null, and a byte that is not UTF-8 becomes U+FFFD.
std::string utf8_line(const Json& json);
std::string ascii_line(const Json& json);
std::string ascii_indented(const Json& json);

Json as_json(const Value& value);
Json as_json(const Fields& fields);
Json as_json(const std::vector<Verdict>& verdicts);

Json or_null(const std::string& text);
Json or_null(std::optional<double> number);

}  // namespace mirrorlab
