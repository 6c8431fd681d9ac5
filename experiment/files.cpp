#include "experiment/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/format.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/source.hpp"

namespace mirrorlab {
namespace {

namespace limits = reader::limits;

constexpr Duration wait_for_a_writer = 3s;
constexpr const char* check_the_file = "check that it is the right file";

class Input {
 public:
  // A plain open would wait for ever on a named pipe that nothing writes to.
  Input(std::string path, Location named_at)
      : path_(std::move(path)),
        named_at_(std::move(named_at)),
        descriptor_(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) {
    if (descriptor_ < 0) refuse_for(errno);
  }
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() { close(descriptor_); }

  [[nodiscard]] std::string read_all() const {
    bool heard = stirs_within(wait_for_a_writer / 1ms);
    std::string bytes;
    std::array<char, 64 * KiB> block{};
    while (const auto size = read(descriptor_, block.data(), block.size())) {
      if (size > 0) {
        bytes.append(block.data(), size);
      } else if (errno != EAGAIN && errno != EINTR) {
        refuse_for(errno);
      }
      if (bytes.size() > limits::file_bytes) {
        refuse(fmt::format("it is larger than {} MiB", limits::file_bytes / MiB), check_the_file);
      }
      heard = size > 0 || stirs_within(-1);  // A writer may take as long as it likes.
    }
    if (!heard) {
      refuse("it is a pipe that nothing wrote to for " + format_duration(wait_for_a_writer),
             "start its writer first, or name a plain file");
    }
    return bytes;
  }

 private:
  // Whether there is something to read, or the end.
  [[nodiscard]] bool stirs_within(int millis) const {
    pollfd watched{descriptor_, POLLIN, 0};
    int ready = 0;
    while ((ready = poll(&watched, 1, millis)) < 0) {
      if (errno != EINTR) refuse_for(errno);
    }
    return ready > 0;
  }

  [[noreturn]] void refuse_for(int error) const {
    if (error == EISDIR) refuse("it is a folder", "name a file");
    refuse(std::generic_category().message(error), "check its path and permissions");
  }

  [[noreturn]] void refuse(const std::string& why, const char* fix) const {
    throw InputError(named_at_, fmt::format("cannot read '{}': {}", path_, why), fix);
  }

  std::string path_;
  Location named_at_;
  int descriptor_;
};

}  // namespace

std::string read_file(const std::string& path, const Location& named_at) { return Input(path, named_at).read_all(); }

std::string read_config_file(const std::string& path, const Location& named_at) {
  auto bytes = read_file(path, named_at);
  require_few_lines(bytes, path);
  return bytes;
}

void require_few_lines(std::string_view bytes, const std::string& file) {
  if (std::max(std::ranges::count(bytes, '\n'), std::ranges::count(bytes, '\r')) <= limits::config_lines) return;
  throw InputError({file}, "this config file has over " + counted(limits::config_lines, "line"), check_the_file);
}

void require_few_settings(std::size_t count, const Location& where) {
  if (std::cmp_less_equal(count, limits::config_settings)) return;
  throw InputError(where, "there are over " + counted(limits::config_settings, "setting"), check_the_file);
}

}  // namespace mirrorlab
