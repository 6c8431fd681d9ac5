#pragma once

#include <string>
#include <string_view>

#include "experiment/reader/node.hpp"

namespace mirrorlab::reader {

// A file's one document, with aliases and merge keys resolved. Every scalar keeps its text. Throws InputError.
Node parse_yaml(std::string_view bytes, const std::string& file);

// The same for the value of a --set, all of which is cited as `where`.
Node parse_flow_value(std::string_view text, const Location& where);

}  // namespace mirrorlab::reader
