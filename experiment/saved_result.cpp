#include "experiment/saved_result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "experiment/json.hpp"
#include "experiment/result_json.hpp"
#include "settings/formats/encoding.hpp"
#include "settings/formats/limits.hpp"

namespace mirrorlab {
namespace {

// Holds the text to the limits, without building anything of it. Returns the version, if it states one.
std::optional<Json> version_in(const std::string& text, const Location& where) {
  std::map<int, std::size_t> members;  // Of the open map at each depth.
  bool at_version = false;
  std::optional<Json> version;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    using enum Json::parse_event_t;
    settings::require_shallow(depth, where);
    if (event == object_start) members[depth + 1] = 0;
    if (event == key) settings::require_few_members(++members[depth], where);
    if (event == value && at_version) version = parsed;
    at_version = event == key && depth == 1 && parsed == "version";
    return depth == 0;
  };
  return Json::parse(text, watch, false).is_object() ? version : std::nullopt;
}

bool has_even_timeline(const Result& result) {
  return std::ranges::all_of(result.timeline, [&](const Series& series) {
    return series.values.size() == result.timeline.front().values.size();
  });
}

}  // namespace

Result read_saved_result(std::string_view bytes, const std::string& file) {
  const auto damaged = [&] {
    return InputError({file}, "this is not a whole result of Mirrorlab", "save what run --json prints, unchanged");
  };
  const auto text = settings::plain_text(bytes, file);
  const auto version = version_in(text, {file});
  if (!version || !version->is_number_integer()) throw damaged();
  if (*version > result_format_version) {
    throw InputError({file}, fmt::format("this release cannot read results of version '{}'", version->dump()),
                     fmt::format("use a newer Mirrorlab; this one reads up to version {}", result_format_version));
  }
  try {
    Result result = result_from_json(text);
    if (has_even_timeline(result)) return result;
  } catch (const RunError&) {  // The parser's own words would say less to a user.
  }
  throw damaged();
}

}  // namespace mirrorlab
