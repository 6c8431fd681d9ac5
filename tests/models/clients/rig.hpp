#pragma once

#include <gmock/gmock.h>

#include <string>

#include "models/clients/producer.hpp"
#include "settings/properties.hpp"
#include "tests/models/clients/scripted_cluster.hpp"

namespace mirrorlab::clients {

using kafka::Error;
using Mode = ScriptedCluster::Mode;
using testing::AllOf;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

inline auto between(double least, double most) { return AllOf(testing::Ge(least), testing::Le(most)); }

// Settings are written "key=value key=value".
template <typename Resolve>
auto configure(Resolve resolve, std::string_view client, std::string keys) {
  std::ranges::replace(keys, ' ', '\n');
  settings::Warnings warnings;
  return resolve(settings::parse_client(client, {}, warnings), settings::read_properties(keys, "test", warnings),
                 warnings);
}

// An application that writes through a producer to a scripted cluster, and carries on after a failure.
class ProducerRig : public ScriptedCluster, ProducerListener {
 public:
  struct Outcome {
    double at = 0;
    Origin records;
    SendError error;
  };
  struct Options {
    int partitions = 1;
    std::uint64_t seed = 1;
    Costs costs;
  };

  ProducerRig(std::string_view client, const std::string& keys) : ProducerRig(client, keys, Options{}) {}
  ProducerRig(std::string_view client, const std::string& keys, const Options& options)
      : ScriptedCluster(options.partitions, options.seed),
        config_(configure(settings::resolve_producer, client, keys)),
        costs_(options.costs),
        written_(options.partitions),
        producer(placement(), config_, costs_, destinations(options.partitions), *this) {}

  // Records that the producer has no room for wait, as a blocked caller's would.
  void write(Count count = 1, Bytes size = 1000, int partition = 0) {
    const Origin origin{partition, written_[partition], count};
    written_[partition] += count;
    unsent_.push_back({{origin, size, compression_ratio}, partition, origin.first});
    if (unsent_.size() == 1) on_room();
  }
  // So many records in each call, a call every `gap`, from now until then.
  void write_until(double until, double gap, Count count = 1, Bytes size = 1000) {
    write(count, size);
    if (now() + gap < until) at(now() + gap, [=, this] { write_until(until, gap, count, size); });
  }
  // Connects to the leader with one record, runs to 1 s and forgets what it saw.
  void warm_up() {
    write();
    run_until(1);
    acknowledged.clear();
    attempts.clear();
    metadata_requests.clear();
    partitions[0].log.clear();
  }
  void refuse_for(Error error, double seconds) {
    partitions[0].refusal = error;
    at(now() + seconds, [this] { partitions[0].refusal = Error::none; });
  }
  void refuse_once(Error error) {
    judge = [error](const Attempt& /*attempt*/) mutable { return std::exchange(error, Error::none); };
  }

  static Count records_in(const std::vector<Outcome>& outcomes) {
    Count records = 0;
    for (const Outcome& outcome : outcomes) records += outcome.records.count;
    return records;
  }
  [[nodiscard]] std::vector<Count> batch_counts() const {
    std::vector<Count> counts;
    for (const Attempt& attempt : attempts) counts.push_back(attempt.records.count);
    return counts;
  }
  [[nodiscard]] std::vector<double> gaps_between_attempts() const {
    std::vector<double> gaps;
    for (std::size_t index = 1; index < attempts.size(); ++index)
      gaps.push_back(attempts[index].at - attempts[index - 1].at);
    return gaps;
  }

  double compression_ratio = 1;
  std::vector<Outcome> acknowledged;
  std::vector<Outcome> failed;

 private:
  static std::vector<Producer::Destination> destinations(int count) {
    std::vector<Producer::Destination> all;
    for (int partition = 0; partition < count; ++partition) all.push_back({partition});
    return all;
  }

  void on_acknowledged(const kafka::Piece& piece) override { acknowledged.push_back({now(), piece.records.origin}); }
  void on_failed(const kafka::Piece& piece, const SendError& error) override {
    failed.push_back({now(), piece.records.origin, error});
  }
  void on_room() override {
    while (!unsent_.empty()) {
      kafka::Piece& piece = unsent_.front();
      const Count taken = producer.send(piece.source, piece);
      if (taken == 0) return;
      piece = piece.after(taken);
      if (piece.count() == 0) unsent_.pop_front();
    }
  }

  settings::ProducerConfig config_;
  Costs costs_;
  std::vector<Count> written_;
  std::deque<kafka::Piece> unsent_;

 public:
  Producer producer;
};

}  // namespace mirrorlab::clients
