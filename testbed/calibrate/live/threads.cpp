#include "testbed/calibrate/live/threads.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "testbed/lab/process.hpp"

namespace mirrorlab::calibrate {

ThreadTimes::ThreadTimes(pid_t process) {
  const auto folder = fmt::format("/proc/{}/task", process);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    // `stat` has the same in hundredths of a second, which is too coarse.
    const std::string times = lab::contents_of(entry.path() / "schedstat");
    if (const auto nanoseconds = parse_integer(times.substr(0, times.find(' '))))
      threads_[entry.path().filename()] = {lab::contents_of(entry.path() / "comm"), Duration{*nanoseconds}};
  }
  if (threads_.empty()) throw RunError(fmt::format("cannot read the CPU time of threads from {}/*/schedstat", folder));
}

double ThreadTimes::since(const ThreadTimes& earlier, std::string_view prefix) const {
  Duration sum{};
  for (const auto& [id, thread] : threads_) {
    if (!thread.name.starts_with(prefix)) continue;
    const auto before = earlier.threads_.find(id);
    sum += thread.cpu - (before != earlier.threads_.end() ? before->second.cpu : Duration{});
  }
  return to_seconds(sum);
}

}  // namespace mirrorlab::calibrate
