#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>

namespace mirrorlab {
namespace {

namespace fs = std::filesystem;

// A device or a pipe cannot be replaced, only written to.
bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// A link stays a link.
fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : target;
}

// Holds back the signals that end a program, for as long as a draft lies about.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t ending;
    sigemptyset(&ending);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&ending, signal);
    pthread_sigmask(SIG_BLOCK, &ending, &before_);
  }
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

int write_and_close(int descriptor, std::string_view contents) {
  if (descriptor < 0) return errno;
  const int error = write_all(descriptor, contents);
  return close(descriptor) != 0 && error == 0 ? errno : error;
}

int replace(const fs::path& target, std::string_view contents) {
  const Uninterrupted guard;
  const fs::path draft = target.parent_path() / fmt::format(".mirrorlab-{}.part", gettid());
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (struct stat old{}; descriptor >= 0 && stat(target.c_str(), &old) == 0) fchmod(descriptor, old.st_mode);
  int error = write_and_close(descriptor, contents);
  if (error == 0 && rename(draft.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) unlink(draft.c_str());
  return error;
}

int obstacle_to(const std::string& path) {
  if (path.empty()) return ENOENT;
  std::error_code ignored;
  if (path.ends_with('/') || fs::is_directory(path, ignored)) return EISDIR;
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) return errno;
  if (is_stream(path)) return 0;
  return access(resolved(path).parent_path().c_str(), W_OK | X_OK) == 0 ? 0 : errno;
}

std::string cannot_write(const std::string& path, int error) {
  return fmt::format("cannot write '{}': {}", path, std::generic_category().message(error));
}

}  // namespace

void require_writable(const std::string& path, const Location& named_at) {
  if (const int error = obstacle_to(path)) {
    throw InputError(named_at, cannot_write(path, error),
                     "name a file in a folder that exists and that you may write to");
  }
}

void write_file(const std::string& path, std::string_view contents) {
  const int error = is_stream(path) ? write_and_close(open(path.c_str(), O_WRONLY | O_CLOEXEC), contents)
                                    : replace(resolved(path), contents);
  if (error != 0) throw RunError(cannot_write(path, error));
}

int write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const auto written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd room{descriptor, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace mirrorlab
