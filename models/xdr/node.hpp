#pragma once

#include <memory>

#include "models/xdr/batch.hpp"
#include "models/xdr/context.hpp"
#include "models/xdr/digest_log.hpp"

namespace mirrorlab::xdr {

class Process;

// One server of the source cluster: its host and digest log, and its process while that runs.
class Node {
 public:
  // `is_sole_copy` means that no other node logs what this one does.
  Node(Context context, WriteRecorder& recorder, bool is_sole_copy);
  ~Node();

  void start();
  // Each keeps it down until a matching restart().
  void crash();
  void shut_down();
  void restart();
  // It will never be back, so what it alone had to ship is given up.
  void write_off();

  // Whether the cluster counts it as a member.
  [[nodiscard]] bool is_present() const { return stops_ == 0 && !context_.host.frozen(); }
  [[nodiscard]] bool is_written_off() const { return written_off_; }
  [[nodiscard]] bool stops_writes() const;
  void log(std::vector<Digests> digests, Instant oldest, Instant newest);
  // Another node will retry these.
  void relog(const Digests& digests);
  // Ships the replicas' entries that pass, from that time on. Returns how many there are.
  Count adopt(Instant from, const DigestLog::Filter& filter);
  void reclaim(Instant shipped_until);

  [[nodiscard]] Instant last_ship_time() const;
  [[nodiscard]] bool has_work() const;
  [[nodiscard]] Count backlog() const;
  [[nodiscard]] XdrHoldup holdup() const;
  [[nodiscard]] XdrGauges gauges();
  void show_owed(const Owed& owed) const;
  void show_adoptable(Instant from, const DigestLog::Filter& filter, const Owed& owed) const;

  [[nodiscard]] const std::string& name() const { return context_.name; }
  [[nodiscard]] sim::Host& host() const { return context_.host; }
  [[nodiscard]] const XdrCounters& counters() const { return context_.counters; }

 private:
  void abandon(const Digests& digests);
  void lose(const Digests& digests, Count& counter, std::string_view event, std::string_view message);

  Context context_;
  WriteRecorder& recorder_;
  bool is_sole_copy_;
  DigestLog log_;
  std::unique_ptr<Process> process_;
  int stops_ = 0;
  bool written_off_ = false;
  Instant shipped_until_;  // When it stopped.
};

}  // namespace mirrorlab::xdr
