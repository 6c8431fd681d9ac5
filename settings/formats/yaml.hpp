#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "settings/formats/node.hpp"
#include "settings/remarks.hpp"
#include "settings/setting.hpp"

namespace mirrorlab::settings {

// A file's one document, with aliases and merge keys resolved. Every scalar keeps its text. Throws InputError.
Node parse_yaml(std::string_view bytes, const std::string& file);

// The same for the value of a --set, all of which is cited as `where`.
Node parse_flow_value(std::string_view text, const Location& where);

// Every document that is not empty. Of a repeated key the last counts, as for Kubernetes.
std::vector<Node> parse_manifests(std::string_view bytes, const std::string& file, Remarks remarks);

}  // namespace mirrorlab::settings
