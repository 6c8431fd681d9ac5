#include "testbed/lab/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <ctime>
#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace mirrorlab::lab {
namespace {

// Returns an errno, or 0.
int spawn(pid_t& id, const Words& command, int input, int output, pid_t group) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> words;
  for (const auto& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  const Path program = find_program(command.front()).value_or(command.front());
  const int error = posix_spawn(&id, program.c_str(), &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

void fail_with_errno(const std::string& attempt) {
  throw RunError(fmt::format("cannot {}: {}", attempt, std::generic_category().message(errno)));
}

void fail_with_errno(const std::string& attempt, const std::string& fix) {
  throw RunError(fmt::format("cannot {}: {}; {}", attempt, std::generic_category().message(errno), fix));
}

Descriptor open_file(const Path& path, int flags) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, 0644));
  if (file.number() < 0) fail_with_errno("open " + path.string());
  return file;
}

void write_file(const Path& path, std::string_view bytes) {
  if (!open_file(path, O_WRONLY | O_CREAT | O_TRUNC).write(bytes)) fail_with_errno("write " + path.string());
}

std::string contents_of(const Path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::optional<Path> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  for (const auto& folder : split(std::string(path != nullptr ? path : "/usr/bin:/bin") + ":/usr/sbin:/sbin", ':')) {
    Path program = Path(folder) / name;
    if (program.is_absolute() && access(program.c_str(), X_OK) == 0) return program;
  }
  return std::nullopt;
}

Process::Process(const Words& command, Path log, pid_t group) : log_(std::move(log)) {
  // A socket, unlike a pipe, can be written to without the risk of SIGPIPE.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_with_errno("make a socket pair");
  const Descriptor its_input(ends[0]);
  input_ = Descriptor(ends[1]);
  const Descriptor its_output = open_file(log_, O_WRONLY | O_CREAT | O_APPEND);
  output_ = open_file(log_, O_RDONLY);
  lseek(output_.number(), 0, SEEK_END);
  errno = spawn(id_, command, its_input.number(), its_output.number(), group);
  if (errno != 0) fail_with_errno("start " + command.front());
}

Process::~Process() {
  signal(SIGKILL);
  reap(0);
}

void Process::reap(int flags) {
  while (!status_) {
    int status = 0;
    const pid_t ended = waitpid(id_, &status, flags);
    if (ended == 0) return;
    if (ended == id_ || errno != EINTR) status_ = ended == id_ ? status : -1;
  }
}

bool Process::running() {
  reap(WNOHANG);
  return !status_;
}

Usage Process::usage() {
  if (status_) return usage_;
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(id_, &clock) == 0 && clock_gettime(clock, &used) == 0)
    usage_.cpu = used.tv_sec * 1s + used.tv_nsec * 1ns;
  const std::string status = contents_of(fmt::format("/proc/{}/status", id_));
  constexpr std::string_view peak = "VmHWM:";
  if (const auto at = status.find(peak); at != std::string::npos)
    usage_.resident_peak = std::strtoll(&status[at + peak.size()], nullptr, 10) * KiB;
  return usage_;
}

void Process::signal(int number) {
  if (!status_) kill(id_, number);
}

void Process::tell(std::string_view line) const {
  const std::string whole = std::string(line) + "\n";
  if (send(input_.number(), whole.data(), whole.size(), MSG_NOSIGNAL) != std::ssize(whole))
    throw RunError("a process of the lab no longer listens: " + last_words());
}

void Process::dismiss() {
  input_ = Descriptor();
  reap(0);
}

Words Process::new_lines() {
  std::array<char, 16 * KiB> buffer;
  for (ssize_t size = 0; (size = read(output_.number(), buffer.data(), buffer.size())) > 0;)
    partial_line_.append(buffer.data(), size);
  const auto end = partial_line_.rfind('\n');
  if (end == std::string::npos) return {};
  Words lines = split(std::string_view(partial_line_).substr(0, end), '\n');
  partial_line_.erase(0, end + 1);
  return lines;
}

std::string Process::last_words() const {
  constexpr std::size_t enough = 4;
  Words lines = split(contents_of(log_), '\n');
  std::erase_if(lines, [](const auto& line) {
    return line.empty() || line.starts_with("at ") || line.starts_with("... ") || line.starts_with("INFO ");
  });
  if (lines.size() > enough) lines.erase(lines.begin(), lines.end() - enough);
  return lines.empty() ? "it said nothing" : fmt::format("{:.1500}", join(lines, " | "));
}

}  // namespace mirrorlab::lab
