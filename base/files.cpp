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

// The first error counts.
int closed(int descriptor, int error) { return close(descriptor) != 0 && error == 0 ? errno : error; }

int write_stream(const std::string& path, std::string_view contents) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  return descriptor < 0 ? errno : closed(descriptor, write_all(descriptor, contents));
}

// The draft has no name until it is whole, so that not even a kill leaves half of one. Not every file system can do
// that.
int write_draft(const fs::path& draft, const fs::path& target, std::string_view contents) {
  constexpr int flags = O_WRONLY | O_CLOEXEC;
  unlink(draft.c_str());
  const int nameless =
      access("/proc/self/fd", F_OK) == 0 ? open(draft.parent_path().c_str(), flags | O_TMPFILE, 0666) : -1;
  const int descriptor = nameless >= 0 ? nameless : open(draft.c_str(), flags | O_CREAT | O_EXCL, 0666);
  if (descriptor < 0) return errno;
  if (struct stat old{}; stat(target.c_str(), &old) == 0) fchmod(descriptor, old.st_mode);
  int error = write_all(descriptor, contents);
  if (error == 0 && nameless >= 0) {
    const auto handle = fmt::format("/proc/self/fd/{}", descriptor);
    if (linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) != 0) error = errno;
  }
  return closed(descriptor, error);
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
  if (!is_stream(path)) return replace_files({{path, contents}});
  if (const int error = write_stream(path, contents)) throw RunError(cannot_write(path, error));
}

void replace_files(const std::vector<NewFile>& files) {
  const Uninterrupted guard;
  std::vector<fs::path> drafts;
  const auto require = [&](int error, const std::string& path) {
    if (error == 0) return;
    for (const auto& draft : drafts) unlink(draft.c_str());
    throw RunError(cannot_write(path, error));
  };
  for (const auto& [path, contents] : files) {
    const auto target = resolved(path);
    drafts.push_back(target.parent_path() / fmt::format(".mirrorlab-{}-{}.part", gettid(), drafts.size()));
    require(write_draft(drafts.back(), target, contents), path);
  }
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto& path = files[index].path;
    require(rename(drafts[index].c_str(), resolved(path).c_str()) == 0 ? 0 : errno, path);
  }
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
