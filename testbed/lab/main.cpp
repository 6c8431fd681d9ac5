// mirrorlab-subscription: one change-data-capture subscription on the replication core and librdkafka. The lab starts
// it with `wait` or `fail`, for a full queue, and then the arguments that java/Subscription.java takes.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/text.hpp"
#include "replicator/live/driver.hpp"
#include "settings/properties.hpp"
#include "testbed/lab/change_log.hpp"

namespace mirrorlab::lab {
namespace {

constexpr Count changes_a_poll = 500;
constexpr int first_topic_argument = 7;

class Bookmark final : public live::PositionStore {
 public:
  explicit Bookmark(Path path) : path_(std::move(path)) {}

  std::vector<core::Position> load(const live::Cancelled& /*cancelled*/) override {
    return {{0, read_bookmark(path_)}};
  }

  void store(const std::vector<core::Position>& positions, std::function<void()> stored) override {
    const Path fresh = path_.string() + ".new";
    for (const core::Position& position : positions) {
      write_file(fresh, std::to_string(position.next));
      std::filesystem::rename(fresh, path_);
    }
    stored();
  }

 private:
  Path path_;
};

class ChangeReader final : public live::Source {
 public:
  ChangeReader(const Path& path, Offset next, std::vector<int> first_destinations, live::Wake wake)
      : file_(open_file(path, O_RDONLY)),
        next_(next),
        first_destinations_(std::move(first_destinations)),
        watcher_([this, wake = std::move(wake)](const std::stop_token& stop) {
          for (off_t known = 0; !stop.stop_requested(); std::this_thread::sleep_for(1ms)) {
            const off_t size = lseek(file_.number(), 0, SEEK_END);
            if (std::exchange(known, size) != size) wake();
          }
        }) {}

  void poll(std::vector<live::Record>& records) override {
    std::string bytes(changes_a_poll * change_size, 0);
    const auto size = pread(file_.number(), bytes.data(), bytes.size(), next_ * change_size);
    if (size < 0) fail_with_errno("read the change log");
    std::string_view unread(bytes.data(), size);
    for (auto value = values_.begin(); std::ssize(unread) >= change_size; ++value) {
      const Change change = take_change(unread);
      value->clear();
      maker_.append(*value, change.payload);
      records.push_back(
          {.offset = next_++, .destination = first_destinations_[change.topic] + change.partition, .value = *value});
    }
  }

 private:
  Descriptor file_;
  Offset next_;
  std::vector<int> first_destinations_;  // By topic.
  PayloadMaker maker_;
  std::vector<std::string> values_{changes_a_poll};
  std::jthread watcher_;
};

Duration millis_in(const std::string& word) { return from_millis(parse_integer(word).value_or(0)); }

live::DriverConfig config_of(const Words& arguments) {
  live::DriverConfig config{.core = {.commit_interval = millis_in(arguments[5]), .commit_on_failure = false},
                            .producer_a_topic = true,
                            .wait_for_room = arguments[0] == "wait"};
  if (const Duration pause = millis_in(arguments[6]); pause >= 0s) config.core.restart_after = pause;
  settings::Warnings unused;
  for (const auto& entry : settings::read_properties(contents_of(arguments[1]), arguments[1], unused))
    config.producer[entry.key] = entry.value;
  return config;
}

live::TaskPlan plan_of(const Words& arguments) {
  live::TaskPlan plan{.store = std::make_shared<Bookmark>(arguments[3])};
  std::vector<int> first_destinations;
  for (auto topic = arguments.begin() + first_topic_argument; topic != arguments.end(); ++topic) {
    const Words parts = split(*topic, ':');
    first_destinations.push_back(static_cast<int>(plan.destinations.size()));
    for (int partition = 0; partition < parse_integer(parts.back()).value_or(0); ++partition)
      plan.destinations.push_back({parts.front(), partition});
  }
  plan.open_source = [log = arguments[2], first_destinations](const std::vector<core::Position>& committed,
                                                              live::Wake wake) {
    return std::make_unique<ChangeReader>(log, committed.empty() ? 0 : committed.front().next, first_destinations,
                                          std::move(wake));
  };
  return plan;
}

void subscribe(const Words& arguments) {
  if (arguments.size() <= first_topic_argument)
    throw RunError("only `mirrorlab run --backend kafka` starts this program");
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);

  const Descriptor output(dup(STDOUT_FILENO));
  const auto tell = [&](const live::News& news) { std::ignore = output.write(live::json_line(news)); };
  live::Driver driver(config_of(arguments), tell);
  driver.start(static_cast<core::TaskId>(parse_integer(arguments[4]).value_or(0)), plan_of(arguments));
  const timespec period{0, Duration(500ms).count()};
  while (sigtimedwait(&stop, nullptr, &period) < 0)
    tell({.kind = live::News::Kind::report, .batches_retried = driver.totals().batches_retried});
}

}  // namespace
}  // namespace mirrorlab::lab

int main(int count, char** words) {
  try {
    mirrorlab::lab::subscribe({words + std::min(count, 1), words + count});
  } catch (const std::exception& error) {
    fmt::print(stderr, "mirrorlab-subscription: {}\n", error.what());
    return 3;
  }
}
