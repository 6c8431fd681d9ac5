#pragma once

#include <vector>

#include "experiment/reader/reading.hpp"

namespace mirrorlab::reader {

// The rows of a `topics_file`, as spreadsheets save it. Throws InputError.
std::vector<TableRow> read_topic_table(const NamedFile& file, settings::Warnings& warnings);

}  // namespace mirrorlab::reader
