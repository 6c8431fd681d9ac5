#include <fmt/core.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/reading.hpp"

namespace mirrorlab::reader {
namespace {

// These keep the kernel's own spelling: a count of bytes, or the three of `sysctl`, whose last is the limit.
Bytes kernel_buffer_of(const Node& node) {
  auto limit = node;
  auto text = text_of(node);
  std::ranges::replace(text, '\t', ' ');
  auto words = split(text, ' ');
  std::erase(words, "");
  const bool bare = std::ranges::all_of(words, [](const auto& word) { return parse_integer(word).has_value(); });
  if (bare && (words.size() == 1 || (words.size() == 3 && node.key.starts_with("tcp_")))) {
    limit.text = words.back() + " B";
  }
  return size_of(limit, KiB);
}

}  // namespace

HostSpec read_host(Reading& reading, const Node* node) {
  HostSpec host;
  if (node == nullptr) return host;
  const Section section(*node, "`host`",
                        {"cores", "nic", "disk", "memory", "heap", "rmem_max", "wmem_max", "tcp_rmem", "tcp_wmem",
                         "receive_window_factor", "send_window_factor", "tcp_syn_linear_timeouts"});
  if (const auto* value = section.find("cores")) host.cores = whole_of(*value, 1, limits::cores);
  if (const auto* value = section.find("nic")) host.nic = bandwidth_of(*value);
  if (const auto* value = section.find("disk")) host.disk = bandwidth_of(*value);
  if (const auto* value = section.find("memory")) host.memory = size_of(*value, MiB);
  if (const auto* value = section.find("heap")) host.heap = size_of(*value, MiB);
  if (const auto* value = section.find("rmem_max")) host.rmem_max = kernel_buffer_of(*value);
  if (const auto* value = section.find("wmem_max")) host.wmem_max = kernel_buffer_of(*value);
  if (const auto* value = section.find("tcp_rmem")) host.tcp_rmem = kernel_buffer_of(*value);
  if (const auto* value = section.find("tcp_wmem")) host.tcp_wmem = kernel_buffer_of(*value);
  if (const auto* value = section.find("receive_window_factor"))
    host.receive_window_factor = number_of(*value, 0.1, 10);
  if (const auto* value = section.find("send_window_factor")) host.send_window_factor = number_of(*value, 0.1, 10);
  if (const auto* value = section.find("tcp_syn_linear_timeouts"))
    host.tcp_syn_linear_timeouts = whole_of(*value, 0, 127);
  if (host.heap > host.memory) {
    reading.warn(
        node->where,
        fmt::format("the heap ({}) is larger than the host's memory ({}), and swapping is not modelled",
                    format_bytes(static_cast<double>(host.heap)), format_bytes(static_cast<double>(host.memory))),
        "lower `heap` or raise `memory`");
  }
  return host;
}

}  // namespace mirrorlab::reader
