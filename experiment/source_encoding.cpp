#include "base/text.hpp"
#include "experiment/source.hpp"

namespace mirrorlab {
namespace {

// Each part is its length in decimal, a colon and its bytes.
void put(std::string& bytes, std::string_view part) {
  bytes += std::to_string(part.size()) + ':';
  bytes += part;
}

void require_intact(bool intact) {
  if (!intact) throw RunError("a scenario arrived cut short or damaged");
}

std::size_t take_count(std::string_view& bytes) {
  const auto colon = bytes.find(':');
  require_intact(colon != std::string_view::npos);
  const auto count = parse_integer(bytes.substr(0, colon)).value_or(-1);
  bytes.remove_prefix(colon + 1);
  require_intact(count >= 0 && count <= std::ssize(bytes));
  return static_cast<std::size_t>(count);
}

std::string take(std::string_view& bytes) {
  const auto size = take_count(bytes);
  std::string part(bytes.substr(0, size));
  bytes.remove_prefix(size);
  return part;
}

}  // namespace

std::string encode(const ScenarioSource& source) {
  std::string bytes;
  put(bytes, source.name);
  put(bytes, source.text);
  put(bytes, source.bundled ? "bundled" : "");
  bytes += std::to_string(source.overrides.size()) + ':';
  for (const auto& setting : source.overrides) put(bytes, setting);
  bytes += std::to_string(source.files.size()) + ':';
  for (const auto& [path, contents] : source.files) {
    put(bytes, path);
    put(bytes, contents);
  }
  return bytes;
}

ScenarioSource decode_source(std::string_view bytes) {
  ScenarioSource source;
  source.name = take(bytes);
  source.text = take(bytes);
  source.bundled = !take(bytes).empty();
  for (auto left = take_count(bytes); left > 0; --left) source.overrides.push_back(take(bytes));
  for (auto left = take_count(bytes); left > 0; --left) {
    const auto path = take(bytes);
    source.files[path] = take(bytes);
  }
  require_intact(bytes.empty());
  return source;
}

}  // namespace mirrorlab
