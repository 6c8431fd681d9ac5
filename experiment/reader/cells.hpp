#pragma once

#include <string>
#include <string_view>

#include "experiment/reader/node.hpp"

// The cells of a table, as spreadsheets write them.
namespace mirrorlab::reader {

// "Record Size (kB)" is the column record_size, whose bare numbers are in kB.
struct Heading {
  std::string name;
  std::string unit;
};

Heading heading_of(std::string_view cell);

// Whether a row of this name sums the others.
bool is_total(std::string_view cell);

// Rewrites a cell's number with a decimal point and no separators. Only a comma-separated file shows which of the two
// marks its writer uses for decimals.
std::string plain_number(const Node& cell, char separator);

}  // namespace mirrorlab::reader
