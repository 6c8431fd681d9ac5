#include "testbed/lab/payload.hpp"

#include <algorithm>

namespace mirrorlab::lab {
namespace {

// Far beyond what a compressor looks back on within a batch.
constexpr int noise_size = 4 * MiB;

}  // namespace

void append_number(std::string& bytes, std::int64_t number, int width) {
  while (width-- > 0) bytes += static_cast<char>(static_cast<std::uint64_t>(number) >> (8 * width));
}

std::int64_t take_number(std::string_view& bytes, int width) {
  std::uint64_t number = 0;
  for (const char byte : bytes.substr(0, width)) number = number << 8U | static_cast<unsigned char>(byte);
  bytes.remove_prefix(width);
  return static_cast<std::int64_t>(number);
}

void append_label(std::string& bytes, Label label) {
  append_number(bytes, label.stream, 4);
  append_number(bytes, label.sequence, 8);
}

std::optional<Label> label_of(std::string_view value) {
  if (std::ssize(value) < label_size) return std::nullopt;
  const auto stream = static_cast<PartitionKey>(take_number(value, 4));
  return Label{stream, take_number(value, 8)};
}

PayloadMaker::PayloadMaker() {
  while (std::ssize(noise_) < noise_size) append_number(noise_, static_cast<std::int64_t>(random_.next()), 8);
}

void PayloadMaker::append(std::string& bytes, const Payload& payload) {
  const std::size_t end = bytes.size() + payload.size;
  append_label(bytes, payload.label);
  for (Bytes left = payload.noisy - label_size; left > 0; left -= noise_size / 2)
    bytes.append(noise_, random_.below(noise_size / 2), std::min<Bytes>(left, noise_size / 2));
  bytes.resize(end);
}

}  // namespace mirrorlab::lab
