#include "models/mirror/offsets_topic.hpp"

#include "base/java_hash.hpp"
#include "models/clients/offset_lookup.hpp"
#include "models/kafka/cluster.hpp"
#include "models/mirror/log_follower.hpp"
#include "models/pipeline/worker.hpp"

namespace mirrorlab::mirror {
namespace {

constexpr Bytes offset_record_size = 120;

}  // namespace

class OffsetsTopic::Client final : public pipeline::PositionStore, public clients::ProducerListener {
 public:
  Client(OffsetsTopic& topic, pipeline::Worker& worker, const std::vector<int>& partitions,
         const std::vector<clients::Producer::Destination>& destinations)
      : topic_(topic),
        host_(worker.host()),
        reader_(worker.place_own("offsets reader"), topic.config_.offsets_consumer, partitions),
        producer_(worker.place_own("offsets writer"), topic.config_.offsets_producer, topic.mirror_.spec().costs,
                  destinations, *this) {
    if (topic.config_.offsets_consumer.client.is_java())
      follower_.emplace(worker.place_own("offsets follower"), topic.config_.offsets_consumer, topic.partitions_);
  }

  // Connect first flushes its own commits, even those that have timed out.
  void catch_up(sim::Callback done) override {
    reads_.emplace(topic_.config_.offsets_producer.client.is_java() ? taken_ : 0, std::move(done));
    begin_reads();
  }

  void store(core::TaskId task, const std::vector<core::Position>& positions, Answer done) override {
    commits_[topic_.written_] = {std::max<Count>(std::ssize(positions), 1), std::move(done)};
    if (task == core::heartbeat_task) return write("heartbeats");
    for (const core::Position& position : positions) {
      const int lane = topic_.mirror_.layout(task).lanes[position.partition];
      topic_.under_way_[topic_.written_] = {lane, position.next};
      write(kafka::name_of(*topic_.mirror_.lanes()[lane].source_partition));
    }
  }

  void on_acknowledged(const kafka::Piece& piece) override { count_answers(piece, true); }
  void on_failed(const kafka::Piece& piece, const clients::SendError& /*error*/) override {
    count_answers(piece, false);
  }

 private:
  void write(const std::string& key) {
    const auto destination = static_cast<int>(java_hash(key) % topic_.partitions_.size());
    const auto sequence = topic_.written_++;
    const kafka::Records record{
        {topic_.partitions_[destination]->key, sequence, 1}, offset_record_size, 1, host_.now(), host_.now()};
    const Count taken = producer_.send(destination, {record, 0, sequence});
    taken_ += taken;
    if (taken == 0) settle(sequence, false);  // Its wait for room is left out.
  }

  void settle(std::int64_t sequence, bool stored) {
    const auto found = std::prev(commits_.upper_bound(sequence));
    Commit& commit = found->second;
    commit.stored = commit.stored && stored;
    if (--commit.unanswered == 0) commits_.extract(found).mapped().end();
  }

  void count_answers(const kafka::Piece& piece, bool stored) {
    for (auto sequence = piece.offset; sequence < piece.end(); ++sequence) settle(sequence, stored);
    answered_ += piece.count();
    begin_reads();
  }

  void begin_reads() {
    while (!reads_.empty() && reads_.begin()->first <= answered_) {
      reader_.read([this, done = std::move(reads_.extract(reads_.begin()).mapped())](const std::vector<Offset>& ends) {
        follower_ ? follower_->await(ends, done) : done();
      });
    }
  }

  struct Commit {
    Count unanswered = 0;
    Answer done;
    bool stored = true;

    void end() const { done(stored); }
  };

  OffsetsTopic& topic_;
  sim::Host& host_;
  clients::EndOffsetReader reader_;
  clients::Producer producer_;
  std::optional<LogFollower> follower_;
  std::map<std::int64_t, Commit> commits_;  // By their first record.
  Count taken_ = 0;
  Count answered_ = 0;
  std::multimap<Count, sim::Callback> reads_;  // By the answers that they wait for.
};

OffsetsTopic::OffsetsTopic(pipeline::Pipeline& mirror, const MirrorSpec& spec)
    : mirror_(mirror), config_(spec.config), committed_(mirror.lanes().size()) {
  kafka::Cluster& target = mirror.target();
  for (int number = 0; number < std::ssize(target.spec().topics[spec.offsets_topic].assignment); ++number) {
    partitions_.push_back(&target.partition(spec.offsets_topic, number));
    partitions_.back()->on_commit = [this](const kafka::Records& records) {
      for (auto sequence = records.origin.first; sequence < records.origin.end(); ++sequence) {
        if (const auto write = under_way_.extract(sequence)) committed_[write.mapped().lane] = write.mapped().next;
      }
    };
  }
}

OffsetsTopic::~OffsetsTopic() {
  for (kafka::Partition* partition : partitions_) partition->on_commit = nullptr;
}

std::unique_ptr<pipeline::PositionStore> OffsetsTopic::connect(pipeline::Worker& worker) {
  std::vector<int> partitions;
  std::vector<clients::Producer::Destination> destinations;
  for (const kafka::Partition* partition : partitions_) {
    partitions.push_back(partition->index);
    destinations.push_back({partition->index});
  }
  return std::make_unique<Client>(*this, worker, partitions, destinations);
}

}  // namespace mirrorlab::mirror
