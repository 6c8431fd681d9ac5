#include "testbed/lab/loads.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "models/kafka/arrivals.hpp"
#include "testbed/lab/change_log.hpp"

namespace mirrorlab::lab {
namespace {

constexpr Count most_unanswered_backlog = 20'000;

// A writer that never gives up, loses or reorders, with the batches of a stock producer.
Properties writer_properties(bool compresses) {
  return {{"enable.idempotence", "true"},
          {"message.timeout.ms", "0"},
          {"socket.timeout.ms", "5000"},
          {"retry.backoff.ms", "50"},
          {"linger.ms", "1"},
          {"batch.size", "16384"},
          {"message.max.bytes", "1000000000"},
          {"queue.buffering.max.messages", "10000000"},
          {"queue.buffering.max.kbytes", "2097151"},
          {"compression.type", compresses ? "lz4" : "none"}};
}

std::pair<int, bool> writer_of(const Load& load) { return {load.cluster, load.compression_ratio > 1}; }

std::int64_t unix_millis(Duration from_now) {
  return (std::chrono::system_clock::now().time_since_epoch() + from_now) / 1ms;
}

}  // namespace

struct Loads::Writer {
  Client client;
  Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> answers;
  std::map<int, Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>> topics;
};

Loads::Loads(const Bench& bench, const Layout& layout, const std::deque<LiveCluster>& clusters, Ledger& ledger)
    : bench_(bench), layout_(layout), ledger_(ledger), next_sequences_(layout.keys()), sent_at_(layout.keys()) {
  const Scenario& scenario = bench.scenario;
  for (int pipeline = 0; pipeline < std::ssize(scenario.pipelines); ++pipeline) {
    if (!std::holds_alternative<CdcSpec>(scenario.pipelines[pipeline].spec)) continue;
    for (const audit::LanePlan& lane : layout.plans()[pipeline].lanes) {
      change_lanes_[{pipeline, lane.target}] = lane;
      change_files_[{pipeline, lane.task}].file =
          open_file(change_log_of(bench.sandbox.folder(), pipeline, lane.task), O_WRONLY | O_CREAT | O_APPEND);
    }
  }
  for (const Load& load : scenario.loads) {
    arrivals_.emplace_back(load, Random(scenario.seed, "models").fork("load " + load.name));
    if (load.pipeline) continue;
    auto& writer = writers_[writer_of(load)];
    if (!writer) {
      writer = std::make_unique<Writer>();
      writer->client = clusters[load.cluster].client(RD_KAFKA_PRODUCER, writer_properties(writer_of(load).second));
      writer->answers.reset(rd_kafka_queue_get_main(writer->client.get()));
    }
    for (const LoadShare& share : load.shares) {
      const std::string& name = scenario.clusters[load.cluster].topics[share.topic].name;
      writer->topics[share.topic].reset(rd_kafka_topic_new(writer->client.get(), name.c_str(), nullptr));
    }
  }
}

Loads::~Loads() = default;

// Oldest first across all loads, since they may share a partition or a change log.
void Loads::preload() {
  struct Old {
    Instant at;
    const Load* load;
    const LoadShare* share;
  };
  std::vector<Old> backlog;
  for (const kafka::Arrivals& arrivals : arrivals_) {
    for (std::size_t share = 0; share < arrivals.load().shares.size(); ++share) {
      for (Count slice = 0; const auto records = arrivals.backlog(share, slice); ++slice) {
        for (Count index = 0; index < records->count(); ++index)
          backlog.push_back({records->slice(index, 1).first_stamp, &arrivals.load(), &arrivals.load().shares[share]});
      }
    }
  }
  std::ranges::stable_sort(backlog, {}, &Old::at);
  for (const Old& record : backlog) {
    write(*record.load, *record.share, record.load->record_size, record.at);
    const auto has_room = [&] {
      flush();
      return unanswered_ < most_unanswered_backlog / 2;
    };
    if (unanswered_ >= most_unanswered_backlog && !wait_until(has_room, 60s))
      throw RunError("the source cluster does not take the backlog");
  }
  flush();
}

void Loads::poll() {
  const Instant end{bench_.scenario.duration};
  const Instant now = bench_.journal.now();
  const Instant due = now >= end ? end : now - now.time_since_epoch() % bench_.scenario.tick;
  if (due > written_until_ && bench_.journal.running()) {
    written_until_ = due;
    for (kafka::Arrivals& arrivals : arrivals_) {
      const Load& load = arrivals.load();
      const auto& counts = arrivals.until(due);
      for (std::size_t share = 0; share < counts.size(); ++share) {
        for (Count index = 0; index < counts[share]; ++index) write(load, load.shares[share], load.record_size, now);
      }
    }
  }
  flush();
}

void Loads::add_record(int load, Bytes size) {
  const Load& spec = bench_.scenario.loads[load];
  write(spec, spec.shares.front(), size, bench_.journal.now());
}

void Loads::write(const Load& load, const LoadShare& share, Bytes size, Instant at) {
  const Payload payload{.size = size, .noisy = static_cast<Bytes>(static_cast<double>(size) / load.compression_ratio)};
  load.pipeline ? write_change(load, share, payload, at) : send(load, share, payload, at);
}

void Loads::write_change(const Load& load, const LoadShare& share, Payload payload, Instant at) {
  const int pipeline = load.pipeline.value_or(0);
  const audit::LanePlan& lane =
      change_lanes_.at({pipeline, layout_.key_of({load.cluster, share.topic, share.partition})});
  payload.label = {lane.source, next_sequences_[lane.source]++};
  ChangeFile& log = change_files_.at({pipeline, lane.task});
  append_change(log.unwritten, {lane.topic / layout_.plans()[pipeline].tasks, share.partition, payload});
  ledger_.add(lane.source, {at, log.next++, payload.label, payload.size});
}

void Loads::send(const Load& load, const LoadShare& share, Payload payload, Instant at) {
  const PartitionKey key = layout_.key_of({load.cluster, share.topic, share.partition});
  payload.label = {key, next_sequences_[key]++};
  value_.clear();
  maker_.append(value_, payload);
  Writer& writer = *writers_.at(writer_of(load));
  const auto error = rd_kafka_producev(writer.client.get(), RD_KAFKA_V_RKT(writer.topics.at(share.topic).get()),
                                       RD_KAFKA_V_PARTITION(share.partition), RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
                                       RD_KAFKA_V_VALUE(value_.data(), value_.size()),
                                       RD_KAFKA_V_TIMESTAMP(unix_millis(at - bench_.journal.now())), RD_KAFKA_V_END);
  if (error != 0) throw RunError(fmt::format("the lab cannot write load '{}': {}", load.name, rd_kafka_err2str(error)));
  sent_at_[key].push_back(at);
  ++unanswered_;
}

void Loads::flush() {
  for (auto& entry : change_files_) {
    if (!entry.second.file.write(entry.second.unwritten)) fail_with_errno("write a change log");
    entry.second.unwritten.clear();
  }
  for (const auto& entry : writers_) collect(*entry.second);
}

void Loads::collect(Writer& writer) {
  using Event = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;
  while (const Event event{rd_kafka_queue_poll(writer.answers.get(), 0)}) {
    if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_DR) continue;
    const Instant now = bench_.journal.now();
    while (const rd_kafka_message_t* answer = rd_kafka_event_message_next(event.get())) {
      const Label label = label_of({static_cast<const char*>(answer->payload), answer->len}).value_or(Label{});
      const Instant sent = sent_at_[label.stream].front();
      sent_at_[label.stream].pop_front();
      --unanswered_;
      if (answer->err != 0) {
        ++refusals_[rd_kafka_err2str(answer->err)];
        continue;
      }
      if (bench_.journal.started()) longest_wait_ = std::max(longest_wait_, now - sent);
      if (layout_.is_target(label.stream)) continue;  // The tail sees it there, among the copies.
      // A resend that the broker knew for a duplicate can come back with no offset.
      const auto& log = ledger_.log(label.stream);
      const Offset offset = std::max(answer->offset, log.empty() ? 0 : log.back().offset + 1);
      ledger_.add(label.stream,
                  {bench_.journal.started() ? now : sent, offset, label, static_cast<Bytes>(answer->len)});
    }
  }
}

void Loads::add_warnings() const {
  if (longest_wait_ >= 1s) {
    bench_.journal.warn(
        fmt::format("a source kept its own writers waiting for up to {}; a record's lag and age count only from its "
                    "acknowledgement",
                    format_duration(longest_wait_)));
  }
  if (unanswered_ > 0)
    bench_.journal.warn(counted(unanswered_, "record") + " of the loads had no answer at the end, and are not counted");
  for (const auto& [reason, count] : refusals_)
    bench_.journal.warn(fmt::format("a source refused {} of the loads: {}", counted(count, "record"), reason));
}

}  // namespace mirrorlab::lab
