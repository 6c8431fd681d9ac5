#include "testbed/lab/sandbox.hpp"

#include <fmt/core.h>

#include <atomic>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"

namespace mirrorlab::lab {
namespace {

constexpr std::array interruptions{SIGINT, SIGTERM, SIGHUP};
std::atomic<bool> interrupted = false;

constexpr const char* anchor_script = "trap '' INT TERM HUP; while :; do sleep 3600; done";
// A process that is being killed can still finish creating a file, hence the further attempts.
constexpr const char* janitor_script = R"(trap '' INT TERM HUP
read -r _
kill -s KILL -- "-$1"
for _ in 1 2 3 4 5; do rm -rf -- "$2" && break; sleep 1; done)";

Path make_folder(const Path& parent) {
  std::string name = (std::filesystem::absolute(parent) / "mirrorlab-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) fail_with_errno("make a folder in " + parent.string());
  return name;
}

}  // namespace

Sandbox::Sandbox(const Path& parent, std::optional<Path> keep_logs_in)
    : folder_(make_folder(parent)), keep_logs_in_(std::move(keep_logs_in)) {
  try {
    anchor_ = std::make_unique<Process>(Words{"sh", "-c", anchor_script}, "/dev/null", 0);
    janitor_ = std::make_unique<Process>(
        Words{"sh", "-c", janitor_script, "mirrorlab-janitor", std::to_string(anchor_->id()), folder_}, "/dev/null", 0);
  } catch (const RunError&) {
    std::filesystem::remove(folder_);
    throw;
  }
  struct sigaction handler {};
  handler.sa_handler = [](int /*signal*/) { interrupted = true; };
  handler.sa_flags = SA_RESTART;
  for (std::size_t index = 0; index < interruptions.size(); ++index) {
    sigaction(interruptions[index], &handler, &former_handlers_[index]);
    // Under nohup, a hang-up is meant to pass unnoticed.
    if (interruptions[index] == SIGHUP && former_handlers_[index].sa_handler == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  }
}

Sandbox::~Sandbox() {
  if (keep_logs_in_) copy_logs(*keep_logs_in_);
  janitor_->dismiss();
  for (std::size_t index = 0; index < interruptions.size(); ++index)
    sigaction(interruptions[index], &former_handlers_[index], nullptr);
}

std::unique_ptr<Process> Sandbox::start(const std::string& name, const Words& command) const {
  return std::make_unique<Process>(command, folder_ / (name + ".log"), anchor_->id());
}

std::unique_ptr<Process> Sandbox::finish(const Words& command, const Chores& meanwhile) const {
  write_file(folder_ / "tool.log", "");
  auto tool = start("tool", command);
  for (meanwhile(); tool->running(); meanwhile()) pause(1ms);
  return tool;
}

void Sandbox::run(const Words& command, const Chores& meanwhile) const {
  const auto tool = finish(command, meanwhile);
  if (!tool->succeeded()) throw RunError(fmt::format("`{:.120}` failed: {}", join(command, " "), tool->last_words()));
}

bool Sandbox::succeeds(const Words& command) const {
  return finish(command, [] {})->succeeded();
}

void Sandbox::copy_logs(const Path& to) const noexcept {
  namespace fs = std::filesystem;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder_, ignored)) {
    if (entry.path().extension() == ".log" || entry.path().extension() == ".properties")
      fs::copy_file(entry, to / entry.path().filename(), fs::copy_options::overwrite_existing, ignored);
  }
}

void pause(Duration duration) {
  std::this_thread::sleep_for(duration);
  if (interrupted.exchange(false)) throw RunError("interrupted; all that the lab had started is removed");
}

bool wait_until(const std::function<bool()>& holds, Duration patience, Duration glance) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    pause(glance);
  }
  return true;
}

}  // namespace mirrorlab::lab
