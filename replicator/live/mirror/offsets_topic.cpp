#include "replicator/live/mirror/offsets_topic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "replicator/live/clock.hpp"
#include "replicator/live/mailbox.hpp"
#include "replicator/live/mirror/topic_reader.hpp"

namespace mirrorlab::live {
namespace {

constexpr Count records_a_poll = 1000;
constexpr Duration end_offsets_attempt = 3s;

}  // namespace

std::string offset_key(const std::string& source_alias, const TopicPartition& partition) {
  // Java's hash map happens to hold these three in the order of the alphabet.
  const nlohmann::json fields{
      {"cluster", source_alias}, {"partition", partition.partition}, {"topic", partition.topic}};
  return nlohmann::json::array({"MirrorSourceConnector", fields}).dump();
}

// MirrorMaker 2 stores the last offset copied, not the next to read.
std::string offset_value(Offset next) { return fmt::format(R"({{"offset":{}}})", next - 1); }

std::optional<Offset> next_offset_in(std::string_view value) {
  const auto parsed = nlohmann::json::parse(value, nullptr, false);
  if (!parsed.is_object() || !parsed.contains("offset") || !parsed["offset"].is_number_integer()) return std::nullopt;
  const auto last = parsed["offset"].get<Offset>();
  const bool wrapped = parsed["offset"].is_number_unsigned() && last < 0;
  if (wrapped || last < -1 || last == std::numeric_limits<Offset>::max()) return std::nullopt;
  return last + 1;
}

// One commit's records, each of which holds a share of it. Only the reporting thread counts them down.
struct OffsetsTopic::Write {
  std::size_t unconfirmed = 0;
  std::function<void()> stored;
};

class OffsetsTopic::Store final : public PositionStore {
 public:
  Store(OffsetsTopic& topic, const std::vector<TopicPartition>& partitions) : topic_(topic) {
    for (const auto& partition : partitions) keys_.push_back(offset_key(topic.config_.source_alias, partition));
  }

  std::vector<core::Position> load(const Cancelled& cancelled) override {
    std::vector<core::Position> positions;
    const auto table = topic_.table(cancelled);
    for (core::PartitionId index = 0; table && index < std::ssize(keys_); ++index) {
      const auto found = table->find(keys_[index]);
      if (found == table->end()) continue;
      const auto next = next_offset_in(found->second);
      if (!next) {
        throw RunError(fmt::format("{} holds no offset that can be read under {}; write one there, or a tombstone",
                                   topic_.config_.topic, keys_[index]));
      }
      if (*next > 0) positions.push_back({index, *next});
    }
    return positions;
  }

  void store(const std::vector<core::Position>& positions, std::function<void()> stored) override {
    Table records;
    for (const auto& [partition, next] : positions) records[keys_.at(partition)] = offset_value(next);
    topic_.write(records, std::move(stored));
  }

 private:
  OffsetsTopic& topic_;
  std::vector<std::string> keys_;
};

OffsetsTopic::OffsetsTopic(OffsetsConfig config, int partitions, Listener listener)
    : config_(std::move(config)),
      partitions_(partitions),
      listener_(std::move(listener)),
      // Java's partitioner: a key's old and new records must meet in one partition, whoever wrote them.
      producer_(RD_KAFKA_PRODUCER, overlaid(config_.producer, {{"partitioner", "murmur2_random"}}), "offsets producer",
                listener_),
      topic_(producer_.topic(config_.topic)),
      reporter_([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) read_reports(glance);
      }) {}

OffsetsTopic::~OffsetsTopic() {
  reporter_ = {};
  rd_kafka_purge(producer_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  read_reports(0s);
}

std::shared_ptr<PositionStore> OffsetsTopic::store_for(const std::vector<TopicPartition>& partitions) {
  return std::make_shared<Store>(*this, partitions);
}

// Tasks that start together share one reading, if it began after they asked.
std::shared_ptr<const OffsetsTopic::Table> OffsetsTopic::table(const Cancelled& cancelled) {
  const Instant asked = now();
  std::unique_lock lock(reading_, std::defer_lock);
  while (!lock.try_lock_for(glance)) {
    if (cancelled()) return nullptr;
  }
  if (table_ && table_as_of_ > asked) return table_;
  table_ = nullptr;
  table_as_of_ = now();
  table_ = read_all(cancelled);
  return table_;
}

std::shared_ptr<const OffsetsTopic::Table> OffsetsTopic::read_all(const Cancelled& cancelled) const {
  std::vector<TopicPartition> partitions;
  for (int partition = 0; partition < partitions_; ++partition) partitions.push_back({config_.topic, partition});
  const auto progress = std::make_shared<Progress>(partitions);
  Mailbox<int> bell;
  // An exactly-once MirrorMaker 2 leaves aborted offsets here, which would skip records.
  const Properties careful{{"isolation.level", "read_committed"}, {"fetch.wait.max.ms", "20"}};
  TopicReader reader(overlaid(config_.consumer, careful), records_a_poll, progress, {}, listener_,
                     [&] { bell.ring(); });

  std::optional<std::vector<core::Position>> ends;
  const auto is_read = [&](const core::Position& end) {
    return end.next == 0 || progress->next[end.partition] >= end.next;
  };
  auto table = std::make_shared<Table>();
  std::vector<Record> records;
  while (!ends || !std::ranges::all_of(*ends, is_read)) {
    if (cancelled()) return nullptr;
    if (!ends) ends = reader.end_offsets(end_offsets_attempt);
    records.clear();
    reader.poll(records);
    if (records.empty()) bell.take(glance);
    for (const Record& record : records) {
      if (record.value.data() == nullptr) {
        table->erase(std::string(record.key));
      } else {
        (*table)[std::string(record.key)] = record.value;
      }
    }
  }
  return table;
}

void OffsetsTopic::write(const Table& records, std::function<void()> stored) {
  const auto write = std::make_shared<Write>(Write{records.size(), std::move(stored)});
  for (const auto& [key, value] : records) {
    auto share = std::make_unique<std::shared_ptr<Write>>(write);
    if (rd_kafka_produce(topic_.get(), RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, const_cast<char*>(value.data()),
                         value.size(), key.data(), key.size(), share.get()) != 0) {
      return producer_.complain(rd_kafka_err2str(rd_kafka_last_error()));
    }
    std::ignore = share.release();
  }
}

void OffsetsTopic::read_reports(Duration wait) {
  while (const EventHandle report{rd_kafka_queue_poll(producer_.queue(), whole_millis(wait))}) {
    if (rd_kafka_event_type(report.get()) != RD_KAFKA_EVENT_DR) continue;
    while (const rd_kafka_message_t* message = rd_kafka_event_message_next(report.get())) {
      const std::unique_ptr<std::shared_ptr<Write>> share(static_cast<std::shared_ptr<Write>*>(message->_private));
      if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        if (--(*share)->unconfirmed == 0) (*share)->stored();
      } else if (wait > 0s) {
        producer_.complain(fmt::format("cannot write to {}: {}", config_.topic, rd_kafka_err2str(message->err)));
      }
    }
  }
}

}  // namespace mirrorlab::live
