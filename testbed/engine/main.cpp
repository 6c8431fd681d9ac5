// mirrorlab-engine: serves runs to the process that started it. SimGrid is slow to load and allows one platform a
// process, so this process loads it once and forks a child for each run.
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <new>

#include "experiment/result_json.hpp"
#include "experiment/source.hpp"
#include "testbed/engine/channel.hpp"
#include "testbed/engine/simulate.hpp"

namespace mirrorlab::engine {
namespace {

constexpr auto progress_interval = 100ms;
constexpr int orphan_check_millis = 200;

Progress progress_to(const Channel& channel) {
  return [&channel, due = std::chrono::steady_clock::now()](Instant simulated) mutable {
    const auto now = std::chrono::steady_clock::now();
    if (now < due) return;
    due = now + progress_interval;
    channel.send({MessageKind::progress, {std::to_string(simulated.time_since_epoch().count())}});
  };
}

Message answer(const Message& request, const Channel& channel) {
  try {
    auto source = decode_source(request.fields.at(0));
    return {MessageKind::result, {to_json(simulate(read_scenario(source), progress_to(channel)))}};
  } catch (const InputError& error) {
    const auto& [where, cause, fix] = error.diagnostic();
    return {MessageKind::input_error, {where.file, std::to_string(where.line), cause, fix}};
  } catch (const std::exception& error) {
    return {MessageKind::run_error, {error.what()}};
  }
}

[[noreturn]] void run_as_child(pid_t engine, const Message& request, const Channel& channel) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() == engine) channel.send(answer(request, channel));
  _exit(0);
}

class Server {
 public:
  void serve() {
    while (wait_for(client_)) {
      const auto request = client_.receive();
      if (!request || !run(*request)) return;
    }
  }

 private:
  // False if the client has gone.
  bool run(const Message& request) {
    auto ends = Channel::open();
    const pid_t engine = getpid();
    const pid_t child = fork();
    if (child < 0) return client_.send({MessageKind::run_error, {system_failure("start a run", errno).what()}});
    if (child == 0) {
      client_.close();
      run_as_child(engine, request, ends[1]);
    }
    ends[1].close();
    return relay(child, ends[0]);
  }

  // The child has a channel of its own, so that half a message from one that dies never reaches the client.
  bool relay(pid_t child, const Channel& from_child) {
    while (wait_for(from_child)) {
      const auto message = from_child.receive();
      if (!message) return client_.send({MessageKind::run_error, {"the simulation " + reap(child)}});
      if (!client_.send(*message)) break;
      if (message->kind == MessageKind::progress) continue;
      reap(child);
      return true;
    }
    kill(child, SIGKILL);
    reap(child);
    return false;
  }

  // Until `channel` can be read; false if the client goes first. A fork of the client can hold its end open after its
  // death, hence the look at the parent's id.
  [[nodiscard]] bool wait_for(const Channel& channel) const {
    std::array<pollfd, 2> watched{{{client_.descriptor(), POLLRDHUP, 0}, {channel.descriptor(), POLLIN, 0}}};
    while (getppid() == parent_) {
      const int ready = poll(watched.data(), watched.size(), orphan_check_millis);
      if (ready < 0 && errno != EINTR) throw system_failure("wait for a message", errno);
      if (ready > 0) return watched[0].revents == 0;
    }
    return false;
  }

  Channel client_{channel_descriptor};
  pid_t parent_ = getppid();
};

}  // namespace
}  // namespace mirrorlab::engine

int main() {
  struct stat channel {};
  if (fstat(mirrorlab::engine::channel_descriptor, &channel) < 0 || !S_ISSOCK(channel.st_mode)) {
    std::fputs("mirrorlab-engine is started by mirrorlab, not by hand; try: mirrorlab --help\n", stderr);
    return 2;
  }
  // Unwinding a simulation takes memory too.
  std::set_new_handler([] { _exit(mirrorlab::engine::out_of_memory_status); });
  try {
    mirrorlab::engine::Server().serve();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mirrorlab-engine: %s\n", error.what());
    return 3;
  }
}
