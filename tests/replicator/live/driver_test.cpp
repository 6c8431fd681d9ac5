#include "replicator/live/driver.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <algorithm>
#include <future>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "experiment/source.hpp"
#include "replicator/live/clock.hpp"
#include "replicator/live/mirror/flow.hpp"
#include "replicator/live/mirror/offsets_topic.hpp"
#include "replicator/live/mirror/topic_reader.hpp"
#include "replicator/live/spin_guard.hpp"
#include "replicator/live/tickets.hpp"
#include "settings/properties.hpp"

namespace mirrorlab::live {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum News::Kind;

TEST(Tickets, MergeInAnyOrderButNotAcrossSpansGapsOrErrors) {
  Tickets tickets;
  std::vector<Ticket*> all;
  for (const Offset offset : {10, 11, 15, 16, 17}) all.push_back(tickets.issue(3, offset, 100));
  tickets.withdraw(tickets.issue(3, 18, 100));
  tickets.begin_span();
  all.push_back(tickets.issue(3, 18, 100));
  all[3]->error = "no";
  for (const int index : {5, 2, 4, 1, 3}) tickets.answer(all[index]);
  EXPECT_THAT(tickets.take_outcomes(), ElementsAre(Outcome{{3, 11, 15, 2, 200}}, Outcome{{3, 16, 16, 1, 100}, "no"},
                                                   Outcome{{3, 17, 17, 1, 100}}, Outcome{{3, 18, 18, 1, 100}}));
  EXPECT_EQ(tickets.open(), 1);
}

TEST(OffsetFormat, IsMirrorMakers) {
  const auto records = split(trim(read_file(MIRRORLAB_SOURCE_DIR "/tests/formats/offsets.tsv", {})), '\n');
  EXPECT_THAT(records, ElementsAre(offset_key("A", {"orders", 7}) + '\t' + offset_value(42),
                                   offset_key("A", {"B.pay-ments_1", 0}) + '\t' + offset_value(5'000'000'000)));
  EXPECT_EQ(next_offset_in(split(records.at(1), '\t').back()), 5'000'000'000);
  EXPECT_EQ(next_offset_in(R"({"offset": 41})"), 42);
  for (const char* bad : {"", "41", "{}", R"({"offset":"41"})", R"({"offset":-2})", R"({"offset":1.5})",
                          R"({"offset":18446744073709551615})"}) {
    EXPECT_EQ(next_offset_in(bad), std::nullopt) << bad;
  }
}

bool eventually(const std::function<bool()>& holds) {
  for (const Instant deadline = now() + 2min; now() < deadline; std::this_thread::sleep_for(5ms)) {
    if (holds()) return true;
  }
  return false;
}

// One log, whose records go to its destinations in turn.
class Script final : public Source {
 public:
  Script(const std::vector<std::string>& values, int destinations, Offset from)
      : values_(values), destinations_(destinations), next_(from) {}

  void poll(std::vector<Record>& records) override {
    for (; next_ < std::ssize(values_) && records.size() < 7; ++next_) {
      records.push_back({0, next_, static_cast<int>(next_ % destinations_), {}, values_[next_]});
    }
  }

 private:
  const std::vector<std::string>& values_;
  int destinations_;
  Offset next_;
};

struct Bookmark final : PositionStore {
  std::atomic<Offset> next = 0;
  std::atomic<int> loads_to_fail = 0;
  std::atomic<bool> hangs = false;

  std::vector<core::Position> load(const Cancelled& cancelled) override {
    if (loads_to_fail-- > 0) throw RunError("the store is broken");
    if (hangs) eventually(cancelled);
    return {{0, next}};
  }
  void store(const std::vector<core::Position>& positions, std::function<void()> stored) override {
    next = positions.front().next;
    stored();
  }
};

std::vector<std::string> numbers(int count) {
  std::vector<std::string> values;
  for (int number = 0; number < count; ++number) values.push_back(std::to_string(number));
  return values;
}

class LiveDriver : public testing::Test {
 protected:
  LiveDriver() {
    for (const char* topic : {"one", "two"}) rd_kafka_mock_topic_create(cluster_.get(), topic, 1, 1);
    config_.core.commit_interval = 10ms;
    config_.core.poll_timeout = 10ms;
    config_.core.commit_timeout = 1min;
    config_.core.shutdown_timeout = 1min;
    config_.producer = overlaid(address_, {{"enable.idempotence", "true"}, {"reconnect.backoff.max.ms", "100"}});
  }

  void start(const std::vector<Destination>& destinations = {{"one", 0}}) {
    driver_.emplace(config_, listener_);
    const auto count = static_cast<int>(destinations.size());
    driver_->start(0, {1, destinations, bookmark_, [this, count](const auto& committed, const Wake& /*wake*/) {
                         return std::make_unique<Script>(values_, count, committed.front().next);
                       }});
  }

  bool commits(Offset next) {
    return eventually([&] { return bookmark_->next == next; });
  }

  bool fails() {
    return eventually([&] { return driver_->totals().tasks_failed == 1; });
  }

  std::vector<News> heard(News::Kind kind) {
    const std::scoped_lock lock(mutex_);
    auto some = news_;
    std::erase_if(some, [&](const News& news) { return news.kind != kind; });
    return some;
  }

  std::vector<std::string> stored_in(const std::string& topic, int partition = 0) {
    const auto progress = std::make_shared<Progress>(std::vector<TopicPartition>{{topic, partition}});
    TopicReader reader(reading_, 10, progress, {}, listener_, {});
    const Offset end = reader.end_offsets(1min).value().front().next;
    std::vector<std::string> values;
    eventually([&] {
      std::vector<Record> records;
      reader.poll(records);
      for (const Record& record : records) values.emplace_back(record.value);
      return std::ssize(values) == end;
    });
    return values;
  }

  void answer_next_produce(rd_kafka_resp_err_t error) {
    rd_kafka_mock_push_request_errors_array(cluster_.get(), 0, 1, &error);
  }

  std::mutex mutex_;
  std::vector<News> news_;
  Listener listener_ = [this](const News& news) {
    const std::scoped_lock lock(mutex_);
    news_.push_back(news);
  };
  Client host_{RD_KAFKA_PRODUCER, {}, "mock", listener_};
  Owned<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> cluster_{rd_kafka_mock_cluster_new(host_.get(), 1)};
  Properties address_{{"bootstrap.servers", rd_kafka_mock_cluster_bootstraps(cluster_.get())}};
  Properties reading_ = overlaid(address_, {{"auto.offset.reset", "earliest"}, {"fetch.wait.max.ms", "10"}});
  std::vector<std::string> values_ = numbers(20);
  std::shared_ptr<Bookmark> bookmark_ = std::make_shared<Bookmark>();
  DriverConfig config_;
  std::optional<Driver> driver_;
};

TEST_F(LiveDriver, WaitsForRoomAndKeepsTheOrder) {
  config_.producer["queue.buffering.max.messages"] = "3";
  start();
  ASSERT_TRUE(commits(20));
  EXPECT_EQ(stored_in("one"), values_);
  EXPECT_EQ(driver_->totals().records, 20);
  EXPECT_EQ(driver_->totals().batches_retried, 0);
}

// The second batch is ready while the first is still in flight, which is when librdkafka spins.
TEST_F(LiveDriver, MakesAnIdempotentProducerSleepWhileItWaits) {
  rd_kafka_mock_broker_set_rtt(cluster_.get(), 1, 100);
  config_.producer["batch.num.messages"] = "10";
  const Count before = spins_broken();
  start();
  ASSERT_TRUE(commits(20));
  EXPECT_GT(spins_broken(), before);
}

TEST_F(LiveDriver, SpreadsOneLogOverAProducerATopicAndCommitsAsItStops) {
  values_ = numbers(4);
  config_.producer_a_topic = true;
  config_.core.commit_interval = 1h;
  start({{"one", 0}, {"two", 0}});
  ASSERT_TRUE(eventually([&] { return driver_->totals().records == 4; }));
  EXPECT_EQ(bookmark_->next, 0);
  driver_->stop();
  EXPECT_EQ(bookmark_->next, 4);
  EXPECT_THAT(stored_in("one"), ElementsAre("0", "2"));
  EXPECT_THAT(stored_in("two"), ElementsAre("1", "3"));
}

TEST_F(LiveDriver, CountsRetriedBatches) {
  values_ = numbers(1);
  answer_next_produce(RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS);
  answer_next_produce(RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS);
  start();
  ASSERT_TRUE(commits(1));
  EXPECT_EQ(driver_->totals().batches_retried, 2);
}

TEST_F(LiveDriver, NeverCommitsPastARecordThatFailed) {
  values_[9] = std::string(2 * MiB, 'x');
  config_.core.commit_timeout = 2s;  // A failing task waits all of this for the record that it could not send.
  start();
  ASSERT_TRUE(fails());
  driver_->stop();
  EXPECT_LE(bookmark_->next, 9);
  EXPECT_THAT(heard(task_failed).at(0).error, HasSubstr("too large (to one-0)"));
}

TEST_F(LiveDriver, DropsARecordThatNoQueueCouldHoldIfToldTo) {
  values_[9] = std::string(2 * KiB, 'x');
  config_.producer["queue.buffering.max.kbytes"] = "1";
  config_.core.skip_failed_records = true;
  start();
  ASSERT_TRUE(commits(20));
  EXPECT_EQ(heard(records_skipped).at(0).records, 1);
  EXPECT_EQ(stored_in("one").size(), 19);
}

TEST_F(LiveDriver, DoesNotDropRecordsBecauseTheProducerIsBroken) {
  answer_next_produce(RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER);
  config_.core.skip_failed_records = true;
  config_.core.shutdown_timeout = 100ms;
  config_.core.restart_after = 10ms;
  start();
  ASSERT_TRUE(commits(20));
  EXPECT_THAT(heard(task_failed).at(0).error, HasSubstr("cannot go on"));
  EXPECT_THAT(heard(records_skipped), IsEmpty());
  EXPECT_THAT(stored_in("one"), testing::IsSupersetOf(values_));
}

TEST_F(LiveDriver, FailsOnAFullQueueUnlessItWaits) {
  rd_kafka_mock_broker_set_down(cluster_.get(), 1);
  config_.producer["queue.buffering.max.messages"] = "3";
  config_.wait_for_room = false;
  config_.core.commit_on_failure = false;
  start();
  ASSERT_TRUE(fails());
  EXPECT_THAT(heard(task_failed).at(0).error, HasSubstr("Queue full"));
  EXPECT_EQ(bookmark_->next, 0);
}

TEST_F(LiveDriver, StopsWhileTheTargetIsDownAndCommitsNothing) {
  rd_kafka_mock_broker_set_down(cluster_.get(), 1);
  config_.producer["queue.buffering.max.messages"] = "3";
  config_.core.shutdown_timeout = 50ms;
  start();
  ASSERT_TRUE(eventually([&] { return driver_->totals().unconfirmed == 7; }));
  driver_->stop();
  EXPECT_EQ(bookmark_->next, 0);
  EXPECT_EQ(driver_->totals().records, 0);
}

TEST_F(LiveDriver, RestartsATaskWhoseStoreThrew) {
  bookmark_->loads_to_fail = 2;
  config_.core.restart_after = 10ms;
  start();
  ASSERT_TRUE(commits(20));
  EXPECT_EQ(driver_->totals().failures, 2);
  EXPECT_EQ(driver_->totals().tasks_failed, 0);
}

TEST_F(LiveDriver, StopsATaskThatIsStillOpening) {
  bookmark_->hangs = true;
  start();
  driver_->stop();
  EXPECT_THAT(heard(task_started), IsEmpty());
}

TEST_F(LiveDriver, OffsetsComeBackByPartitionAndAlias) {
  rd_kafka_mock_topic_create(cluster_.get(), "offsets", 5, 1);
  OffsetsTopic ours({"offsets", "A", address_, reading_}, 5, listener_);
  OffsetsTopic theirs({"offsets", "C", address_, reading_}, 5, listener_);
  const auto store = ours.store_for({{"t", 0}, {"t", 1}, {"u", 0}});
  const Cancelled patient = [] { return false; };
  EXPECT_THAT(store->load(patient), IsEmpty());
  for (const Offset next : {5, 9}) {
    std::atomic<bool> stored = false;
    store->store({{0, next}, {2, 1}}, [&] { stored = true; });
    ASSERT_TRUE(eventually([&] { return stored.load(); }));
  }
  EXPECT_THAT(ours.store_for({{"u", 0}, {"t", 1}, {"t", 0}})->load(patient),
              ElementsAre(core::Position{0, 1}, core::Position{2, 9}));
  EXPECT_THAT(theirs.store_for({{"t", 0}})->load(patient), IsEmpty());
}

// All that `replicate` runs for a flow, with both ends on the one mock cluster. That cannot be asked to create topics.
class LiveFlow : public LiveDriver {
 protected:
  static constexpr int partitions = 4;

  LiveFlow() {
    rd_kafka_mock_topic_create(cluster_.get(), "mm2-offsets.A.internal", 2, 1);
    const auto text = fmt::format(
        "clusters=A,B\nA.bootstrap.servers={0}\nB.bootstrap.servers={0}\nA->B.enabled=true\nA->B.topics=orders,"
        "refunds\n"
        "tasks.max={1}\n",
        address_.at("bootstrap.servers"), partitions);
    settings::Warnings warnings;
    flow_ = read_flows(settings::read_properties(text, "f", warnings), {"f"}, {}, {}, warnings).at(0);
    flow_.mirror.core = config_.core;
    flow_.refresh_interval = 200ms;
    flow_.admin_timeout = 1min;
  }
  ~LiveFlow() override { cancelled_ = true; }

  void add_topic(const std::string& name) {
    for (const auto& each : {"A." + name, name})
      rd_kafka_mock_topic_create(cluster_.get(), each.c_str(), partitions, 1);
    Client writer(RD_KAFKA_PRODUCER, config_.producer, "writer", listener_);
    const auto topic = writer.topic(name);
    for (int partition = 0; partition < partitions; ++partition) {
      for (std::string& value : values_) {
        rd_kafka_produce(topic.get(), partition, RD_KAFKA_MSG_F_COPY, value.data(), value.size(), nullptr, 0, nullptr);
      }
    }
    ASSERT_TRUE(eventually([&] {
      const EventHandle report(rd_kafka_queue_poll(writer.queue(), 0));
      return rd_kafka_outq_len(writer.get()) == 0;
    }));
  }

  bool reports(Count records) {
    return eventually([&] {
      const auto all = heard(report);
      return !all.empty() && all.back().records == records && all.back().lag == 0;
    });
  }

  FlowConfig flow_;
  std::atomic<bool> cancelled_ = false;
  std::future<bool> healthy_;
};

TEST_F(LiveFlow, CopiesOnceInSeveralTasksThatAreDealtAnewForANewTopic) {
  add_topic("orders");
  answer_next_produce(RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS);
  healthy_ = std::async(std::launch::async, [this] {
    return run_flow(flow_, {.report_interval = 10ms}, listener_, [this] { return cancelled_.load(); });
  });
  ASSERT_TRUE(reports(80));
  add_topic("refunds");
  ASSERT_TRUE(reports(160));
  cancelled_ = true;
  EXPECT_TRUE(healthy_.get());
  EXPECT_EQ(heard(task_started).size(), 2 * partitions);
  for (int partition = 0; partition < partitions; ++partition) {
    EXPECT_EQ(stored_in("A.orders", partition), values_);
    EXPECT_EQ(stored_in("A.refunds", partition), values_);
  }
}

}  // namespace
}  // namespace mirrorlab::live
