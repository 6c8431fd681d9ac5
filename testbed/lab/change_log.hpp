#pragma once

#include "testbed/lab/payload.hpp"
#include "testbed/lab/process.hpp"

// What stands in for a database's log: a file that the lab appends to, and that outlives a subscription's process.
// The bookmark is another file, which holds in decimal the number of changes that have been dealt with.
namespace mirrorlab::lab {

struct Change {
  int topic = 0;  // Among those of its subscription.
  int partition = 0;
  Payload payload;
};

// Topic, partition, size and noisy size in 4 bytes each, and then the label.
inline constexpr Bytes change_size = 16 + label_size;

void append_change(std::string& bytes, const Change& change);
Change take_change(std::string_view& bytes);

Path change_log_of(const Path& folder, int pipeline, int subscription);
Path bookmark_of(const Path& folder, int pipeline, int subscription);
Offset read_bookmark(const Path& bookmark);

}  // namespace mirrorlab::lab
