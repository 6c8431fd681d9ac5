#pragma once

#include <string>
#include <string_view>

namespace mirrorlab::settings {

enum class Syntax { properties, json, yaml };

// By content. `yaml` is a Kubernetes manifest or a template of one, and never a scenario.
Syntax syntax_of(std::string_view bytes);

// One line that sets the key: `key = value`, `"key": "value"` or `key: value`, escaped or quoted where it must be.
std::string setting_line(Syntax syntax, std::string_view key, std::string_view value);

// The text as a YAML scalar, in quotes unless it reads the same without.
std::string yaml_scalar(std::string_view text);

}  // namespace mirrorlab::settings
