#include "testbed/sweep/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/files.hpp"
#include "base/units.hpp"

namespace mirrorlab::sweep {
namespace {

constexpr off_t most_bytes = 512 * MiB;

}  // namespace

File::File(std::string path) : path_(std::move(path)) {
  require_writable(path_, {});
  std::error_code ignored;
  if (std::filesystem::is_other(path_, ignored)) {
    throw InputError({path_}, "this is a pipe or a device, from which a sweep could not resume", "name a plain file");
  }
  absolute_ = std::filesystem::absolute(path_);
  is_new_ = !std::filesystem::exists(std::filesystem::symlink_status(absolute_, ignored));
  claim();
}

File::~File() {
  if (is_new_ && lseek(descriptor_, 0, SEEK_END) == 0) unlink(absolute_.c_str());  // Not even its header had room.
  flock(descriptor_, LOCK_UN);  // Closing is not enough if a fork holds a copy.
  close(descriptor_);
}

void File::claim() {
  const int opened = open(absolute_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (opened < 0) {
    throw InputError({path_}, "cannot open it: " + std::generic_category().message(errno), "name another file");
  }
  // Some file systems have no locks.
  if (flock(opened, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(opened);
    throw InputError({path_}, "another sweep is writing to this file", "wait for it to end, or name another file");
  }
  if (descriptor_ >= 0) close(descriptor_);
  descriptor_ = opened;
}

std::string File::contents() const {
  if (lseek(descriptor_, 0, SEEK_END) > most_bytes) {
    throw InputError({path_}, fmt::format("this file is larger than {} MiB", most_bytes / MiB),
                     "name another file; this one is left as it is");
  }
  std::ostringstream bytes;
  bytes << std::ifstream(absolute_, std::ios::binary).rdbuf();
  if (std::ssize(bytes.view()) < lseek(descriptor_, 0, SEEK_END)) throw RunError("cannot read all of '" + path_ + "'");
  return std::move(bytes).str();
}

void File::append(std::string_view line) const {
  const off_t before = lseek(descriptor_, 0, SEEK_END);
  const int error = write_all(descriptor_, line);
  if (error == 0) return;
  std::ignore = ftruncate(descriptor_, before);
  throw RunError(fmt::format("cannot write '{}': {}; its rows so far are kept, and the same sweep resumes from them",
                             path_, std::generic_category().message(error)));
}

void File::replace(std::string_view contents) {
  write_file(absolute_, contents);
  claim();
}

}  // namespace mirrorlab::sweep
