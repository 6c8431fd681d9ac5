#pragma once

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.hpp"

// What the engine and the process that starts it share. It is all in this header so that the starter need not link
// SimGrid.
namespace mirrorlab::engine {

// Where the engine finds its end of the channel.
inline constexpr int channel_descriptor = 3;

// With this exit status, an engine or a run says what it has no memory left to put in a message.
inline constexpr int out_of_memory_status = 12;

// A request is answered by any number of progress messages and then one of the last three.
enum class MessageKind : std::uint64_t {
  request,      // The encoded ScenarioSource.
  progress,     // Simulated nanoseconds.
  result,       // JSON.
  input_error,  // File, line, cause, fix.
  run_error,    // The cause.
};

struct Message {
  MessageKind kind{};
  std::vector<std::string> fields;
};

inline RunError system_failure(std::string_view action, int error) {
  return RunError{fmt::format("cannot {}: {}", action, std::generic_category().message(error))};
}

// Waits for a child, and says how it ended.
inline std::string reap(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return "ended";
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == out_of_memory_status) return "ran out of memory";
  if (!WIFSIGNALED(status)) return fmt::format("ended with status {}", WEXITSTATUS(status));
  return fmt::format("was ended by signal {} ({}{})", WTERMSIG(status), strsignal(WTERMSIG(status)),
                     WTERMSIG(status) == SIGKILL ? ", as when the machine runs out of memory" : "");
}

// One end of a two-way pipe. It is a socket, since a write to that can fail without raising SIGPIPE.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  Channel(Channel&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Channel() { close(); }

  static std::array<Channel, 2> open() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) < 0) {
      throw system_failure("open a pipe to the engine", errno);
    }
    const Channel first(ends[0]);
    const Channel second(ends[1]);
    return {first.clear_of_standard_streams(), second.clear_of_standard_streams()};
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  void close() {
    if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  }

  // False if the other end has gone.
  bool send(const Message& message) const {
    std::string bytes;
    const auto append = [&](std::uint64_t word) { bytes.append(reinterpret_cast<const char*>(&word), sizeof word); };
    append(static_cast<std::uint64_t>(message.kind));
    append(message.fields.size());
    for (const auto& field : message.fields) {
      append(field.size());
      bytes += field;
    }
    for (std::size_t done = 0; done < bytes.size();) {
      const auto sent = ::send(descriptor_, &bytes[done], bytes.size() - done, MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return false;
      if (sent > 0) done += sent;
    }
    return true;
  }

  // Empty if the other end has gone, even in the middle of a message.
  [[nodiscard]] std::optional<Message> receive() const {
    Message message;
    std::uint64_t count = 0;
    if (!fill(&message.kind, sizeof message.kind) || !fill(&count, sizeof count)) return std::nullopt;
    for (; count > 0; --count) {
      std::uint64_t size = 0;
      if (!fill(&size, sizeof size)) return std::nullopt;
      if (!fill(message.fields.emplace_back(size, '\0').data(), size)) return std::nullopt;
    }
    return message;
  }

 private:
  // In a process started with a standard stream closed, a new socket takes that stream's number, and its output.
  [[nodiscard]] Channel clear_of_standard_streams() const {
    const int moved = fcntl(descriptor_, F_DUPFD_CLOEXEC, channel_descriptor + 1);
    if (moved < 0) throw system_failure("open a pipe to the engine", errno);
    return Channel(moved);
  }

  bool fill(void* buffer, std::size_t size) const {
    for (std::size_t done = 0; done < size;) {
      const auto got = ::recv(descriptor_, static_cast<char*>(buffer) + done, size - done, 0);
      if (got == 0 || (got < 0 && errno != EINTR)) return false;
      if (got > 0) done += got;
    }
    return true;
  }

  int descriptor_;
};

}  // namespace mirrorlab::engine
