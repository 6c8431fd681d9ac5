#include "testbed/run/engine_process.hpp"

#include <spawn.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

namespace mirrorlab {
namespace {

std::string& engine_folder() {
  static auto* const folder = new std::string;  // Threads of the host may outlive static objects.
  return *folder;
}

std::string engine_path() {
  const char* chosen = std::getenv("MIRRORLAB_ENGINE");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  if (!engine_folder().empty()) return engine_folder() + "/mirrorlab-engine";
  std::error_code error;
  const auto self = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) throw RunError("cannot tell where this program is; set MIRRORLAB_ENGINE to the path of mirrorlab-engine");
  return self.parent_path() / "mirrorlab-engine";
}

// Whatever the engine prints goes to standard error: standard output is for results alone.
void arrange_streams(posix_spawn_file_actions_t& actions, const engine::Channel& channel) {
  posix_spawn_file_actions_adddup2(&actions, channel.descriptor(), engine::channel_descriptor);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (fcntl(STDERR_FILENO, F_GETFD) < 0) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
}

// Ctrl-C is for the caller to act on; SimGrid's own handler would print a dump of its state. An inherited wish to
// ignore SIGCHLD would hide how a run ended.
void arrange_signals(posix_spawnattr_t& attributes) {
  const auto only = [](int signal) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    return set;
  };
  const auto blocked = only(SIGINT);
  const auto restored = only(SIGCHLD);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

pid_t spawn(const engine::Channel& channel) {
  auto path = engine_path();
  const std::array<char*, 2> arguments{path.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  arrange_streams(actions, channel);
  arrange_signals(attributes);

  pid_t id = 0;
  const int error = posix_spawn(&id, path.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return id;
  throw RunError(
      fmt::format("cannot start {}: {}; keep mirrorlab-engine beside this program, or set MIRRORLAB_ENGINE to its path",
                  path, std::generic_category().message(error)));
}

}  // namespace

void find_engine_in(std::string folder) { engine_folder() = std::move(folder); }

EngineProcess::EngineProcess(std::array<engine::Channel, 2> ends) : channel_(std::move(ends[0])), id_(spawn(ends[1])) {}

EngineProcess::~EngineProcess() {
  if (id_ != 0) stop();
}

std::string EngineProcess::stop() {
  shutdown(channel_.descriptor(), SHUT_RDWR);  // Unlike closing, this is seen even if a fork holds a copy.
  return engine::reap(std::exchange(id_, 0));
}

}  // namespace mirrorlab
