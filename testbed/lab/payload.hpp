#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/random.hpp"
#include "experiment/recorder.hpp"

namespace mirrorlab::lab {

// Who a record is. Every value starts with it, in 4 and 8 bytes with the highest first.
struct Label {
  PartitionKey stream = 0;
  std::int64_t sequence = 0;

  bool operator==(const Label&) const = default;
};
inline constexpr Bytes label_size = 12;

struct Payload {
  Label label;
  Bytes size = 0;
  Bytes noisy = 0;  // Up to here the value cannot be compressed; zeros follow.
};

void append_number(std::string& bytes, std::int64_t number, int width);
std::int64_t take_number(std::string_view& bytes, int width);

void append_label(std::string& bytes, Label label);
std::optional<Label> label_of(std::string_view value);

class PayloadMaker {
 public:
  PayloadMaker();
  void append(std::string& bytes, const Payload& payload);

 private:
  Random random_{1, "payload"};
  std::string noise_;
};

}  // namespace mirrorlab::lab
