#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "testbed/report/page.hpp"

namespace mirrorlab::cli {

// An empty page in the style that standard output can show.
report::Page output_page();

// To standard output. A failure waits for require_printed(), so that a command still writes its files.
void print(std::string_view text);
// Throws RunError if anything printed since the last call was lost.
void require_printed();

// A command's answer: one line of JSON if `as_json`, else the text. The Python package gets both.
void print_answer(bool as_json, const std::string& json, const std::string& text);

// To standard error, where a failure has nowhere to be reported.
void print_aside(std::string_view text);
void print_warnings(const std::vector<std::string>& warnings);

// To standard error, and with `json` to standard output too, unless that has its one object already.
void print_error(const Diagnostic& error, std::string_view headline, bool json);

// As a JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

}  // namespace mirrorlab::cli
