#include "testbed/lab/change_log.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace mirrorlab::lab {

void append_change(std::string& bytes, const Change& change) {
  for (const Bytes number : {Bytes{change.topic}, Bytes{change.partition}, change.payload.size, change.payload.noisy})
    append_number(bytes, number, 4);
  append_label(bytes, change.payload.label);
}

Change take_change(std::string_view& bytes) {
  Change change;
  change.topic = static_cast<int>(take_number(bytes, 4));
  change.partition = static_cast<int>(take_number(bytes, 4));
  change.payload.size = take_number(bytes, 4);
  change.payload.noisy = take_number(bytes, 4);
  change.payload.label = label_of(bytes).value_or(Label{});
  bytes.remove_prefix(label_size);
  return change;
}

Path change_log_of(const Path& folder, int pipeline, int subscription) {
  return folder / fmt::format("changes-{}-{}", pipeline, subscription);
}

Path bookmark_of(const Path& folder, int pipeline, int subscription) {
  return folder / fmt::format("bookmark-{}-{}", pipeline, subscription);
}

Offset read_bookmark(const Path& bookmark) { return parse_integer(trim(contents_of(bookmark))).value_or(0); }

}  // namespace mirrorlab::lab
