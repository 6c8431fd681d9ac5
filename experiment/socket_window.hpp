#pragma once

#include <algorithm>
#include <optional>

#include "experiment/scenario.hpp"

// The bytes that a socket buffer lets one connection have under way. Linux clips a requested size to its cap without
// an error. A buffer left to the kernel grows to its autotuning limit, half of which is bookkeeping.
namespace mirrorlab {

inline Bytes socket_window(std::optional<Bytes> requested, Bytes cap, double factor, Bytes autotuning_limit) {
  constexpr Bytes least = 2 * KiB;
  if (!requested) return std::max(least, autotuning_limit / 2);
  return std::max(least, static_cast<Bytes>(static_cast<double>(std::min(*requested, cap)) * factor));
}

inline Bytes send_window(const HostSpec& host, std::optional<Bytes> requested) {
  return socket_window(requested, host.wmem_max, host.send_window_factor, host.tcp_wmem);
}

inline Bytes receive_window(const HostSpec& host, std::optional<Bytes> requested) {
  return socket_window(requested, host.rmem_max, host.receive_window_factor, host.tcp_rmem);
}

}  // namespace mirrorlab
