#pragma once

#include "models/xdr/client.hpp"

namespace mirrorlab::xdr {

// Sends what has been read to all destinations in lock step, and leaves out those that it has marked down.
class Shipper {
 public:
  struct Hooks {
    sim::Callback has_room;
    std::function<void(const Batch&)> relog;
    std::function<void(int destination, Instant missed_from)> is_back;
  };

  Shipper(Context& context, Hooks hooks);

  void push(Batch batch);

  // After a start, nothing ships until every destination has answered.
  [[nodiscard]] bool has_booted() const { return booted_; }
  [[nodiscard]] bool is_backed_up() const;
  // The stamp of the oldest entry that a destination has missed by being down, or `never`.
  [[nodiscard]] Instant missed_from() const;
  [[nodiscard]] Count in_flight() const;
  // What keeps the queue from moving, if anything does.
  [[nodiscard]] XdrHoldup blockage() const;
  // That of the destination with the most in flight.
  [[nodiscard]] XdrHoldup slowest() const;
  [[nodiscard]] XdrHoldup absentee() const;

  void show_unsent(const Owed& owed) const;
  void show_in_flight(const Owed& owed) const;
  void fill(XdrGauges& gauges) const;

 private:
  struct Lane {
    std::unique_ptr<Client> client;
    bool has_answered = false;
    bool down = false;
    Instant missed_from = never;
    bool throttled = false;
  };

  void wake();
  void ship();
  void review_links();
  void mark_down(int destination);
  bool ship_next();
  std::shared_ptr<Shipment> take(Count most);
  [[nodiscard]] double wire_size(const Versions& records) const;

  Context& context_;
  Hooks hooks_;
  std::vector<Lane> lanes_;
  std::deque<Batch> queue_;
  Count queued_ = 0;
  bool booted_ = false;
  std::optional<XdrHoldup> blocked_by_;
  Instant last_turn_{-forever};
  sim::Timer timer_;
};

}  // namespace mirrorlab::xdr
