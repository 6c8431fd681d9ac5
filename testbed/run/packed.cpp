#include "testbed/run/packed.hpp"

namespace mirrorlab {
namespace {

constexpr std::string_view mark = "mirrorlab scenario 1\n";

}  // namespace

std::string pack(const ScenarioSource& source) {
  return std::string(mark) + source.folder.value_or("") + '\0' + encode(source);
}

ScenarioSource unpack(std::string_view bytes) {
  const auto end = bytes.find('\0');
  if (!bytes.starts_with(mark) || end == std::string_view::npos) {
    throw RunError("this scenario was packed in a format that this release cannot read");
  }
  auto source = decode_source(bytes.substr(end + 1));
  if (end > mark.size()) source.folder = bytes.substr(mark.size(), end - mark.size());
  return source;
}

}  // namespace mirrorlab
