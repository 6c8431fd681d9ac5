#pragma once

#include "models/xdr/digest_log.hpp"
#include "models/xdr/read_thread.hpp"

namespace mirrorlab::xdr {

// XDR in a running server. It writes the digest log, reads it back, and drives the stages that follow.
class Process {
 public:
  Process(Context& context, DigestLog& log, Position from);

  void on_logged(Count client_writes);
  // Goes back for what the log has adopted from that time on.
  void ship_adopted(Instant from);

  [[nodiscard]] bool has_work() const;
  // Everything logged before this has reached every destination. `never` if all has.
  [[nodiscard]] Instant last_ship_time() const;
  [[nodiscard]] bool has_yet_to_read(Instant stamp) const { return stamp >= oldest_unread(); }
  // Places in the log that must keep their meaning.
  [[nodiscard]] std::vector<Position> marks() const;
  [[nodiscard]] Count backlog() const;
  [[nodiscard]] XdrHoldup holdup() const;
  // Call often: holdup() judges the CPU by the time between two calls.
  [[nodiscard]] XdrGauges gauges();
  void show_owed(const Owed& owed) const;

 private:
  // A pass over part of the log.
  struct Session {
    enum class Kind { main, failed_node, link_down };

    Kind kind = Kind::main;
    Interval positions;
    Targets targets = all_targets;
  };

  void write();
  void read();
  void hand_over();
  void resume();
  void relog(const Batch& batch);
  void ship_window(int destination, Instant from);
  void measure_cpu();

  [[nodiscard]] Interval unread(const Session& session) const;
  [[nodiscard]] Count unread() const;
  [[nodiscard]] Count queued() const;
  [[nodiscard]] Count missed() const;
  [[nodiscard]] Instant oldest_unread() const;
  [[nodiscard]] Instant oldest_unsent() const;
  [[nodiscard]] XdrLimit limit_of_threads() const;
  void show_unsent(const Owed& owed) const;

  Context& context_;
  DigestLog& log_;
  std::vector<Session> sessions_;  // The first is the main one, which has no end.
  std::size_t turn_ = 0;
  std::vector<Request> in_hand_;
  Position flushing_to_ = 0;
  Shipper shipper_;
  LocalReads reads_;
  std::deque<ReadThread> threads_;
  std::size_t first_thread_ = 0;
  Instant cpu_measured_;
  Duration cpu_time_{};
  bool cpu_is_full_ = false;
  sim::Thread reader_;
  sim::Timer flush_timer_;
  sim::Timer resume_timer_;
};

// Shows the keys of those entries that a node has to ship, or that pass `also`.
void show_entries(const Context& context, const DigestLog& log, Interval positions, const Owed& owed,
                  const DigestLog::Filter& also = {});

}  // namespace mirrorlab::xdr
