#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "settings/formats/syntax.hpp"
#include "settings/mirror_config.hpp"

// Where and how to write a setting, in whichever format a mirror's files have.
namespace mirrorlab::settings {

struct Placement {
  Syntax syntax = Syntax::properties;
  std::string file;   // Empty for an mm2.properties, and if the file that it belongs in was not given.
  std::string block;  // Strimzi's map, as in spec.target.config; or what that file is, if it was not given.
  std::string key;

  [[nodiscard]] std::string line(std::string_view value) const { return setting_line(syntax, key, value); }
  // "mm2.yaml, spec.target.config", or empty for an mm2.properties.
  [[nodiscard]] std::string place() const;
};

// Reaches `part`, and wins over what the files say now.
Placement placement_of(const MirrorConfig& mirror, MirrorPart part, std::string_view key);

// Empty for a dedicated MirrorMaker 2; `yaml` is Strimzi.
std::optional<Syntax> connector_syntax(const MirrorConfig& mirror);

// Whether the workers let a connector's producer.override. keys tune its clients.
bool allows_overrides(const Origins& worker, Version version);

}  // namespace mirrorlab::settings
