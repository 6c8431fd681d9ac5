#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mirrorlab::reader {

struct CsvRow {
  int line = 0;
  std::vector<std::string> cells;  // Trimmed, and without empty ones at the end.
  bool unclosed = false;           // A quote opens and never closes, so this is the last row.
};

// The rows of RFC 4180 text with plain newlines, without those that are blank. Throws InputError, citing `file`, if
// there are too many rows, columns or cells.
std::vector<CsvRow> parse_csv(std::string_view text, char separator, const std::string& file = "CSV");

}  // namespace mirrorlab::reader
