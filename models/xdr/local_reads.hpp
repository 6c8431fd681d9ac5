#pragma once

#include "models/xdr/batch.hpp"
#include "models/xdr/context.hpp"

namespace mirrorlab::xdr {

// XDR's reads of its own node: a fixed number of slots, the service threads that clients also use, and storage.
class LocalReads {
 public:
  LocalReads(Context& context, std::function<void(Batch)> on_read);

  [[nodiscard]] Count in_flight() const { return in_flight_; }
  [[nodiscard]] Count room() const { return settings::aerospike::most_reads_in_flight - in_flight_; }
  // A thread takes its slots when it begins on a batch, and submits the batch when it is done.
  void reserve(Count reads);
  void submit(Batch batch);
  void serve_clients(Count writes);

  [[nodiscard]] Duration latency() const { return latency_; }
  [[nodiscard]] int busy_threads() const { return static_cast<int>(servers_.size() - idle_.size()); }
  // Where the reads spend their time.
  [[nodiscard]] XdrLimit limit() const;
  void show_owed(const Owed& owed) const;

 private:
  struct Job {
    Batch batch;  // Empty for clients' work.
    Duration work{};
    Instant submitted;
    Instant due;
  };
  struct Server {
    explicit Server(LocalReads& owner) : thread(owner.context_.host.cpu, [this, &owner] { owner.served(*this); }) {}
    sim::Thread thread;
    Job job;
  };

  void dispatch();
  void served(Server& server);
  void fetch(Job job);
  void finish();

  Context& context_;
  std::function<void(Batch)> on_read_;
  Count in_flight_ = 0;
  std::deque<Job> waiting_;
  std::deque<Server> servers_;
  std::vector<Server*> idle_;
  std::deque<Job> fetching_;
  Instant storage_free_at_;
  Duration latency_{};
  Duration service_time_{};  // Both are of the last read.
  sim::Timer timer_;
};

}  // namespace mirrorlab::xdr
