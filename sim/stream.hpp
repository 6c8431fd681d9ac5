#pragma once

#include <deque>
#include <memory>

#include "base/random.hpp"
#include "sim/socket.hpp"

namespace mirrorlab::sim {

// One direction of a connection. Positions count its bytes from the first.
class Stream {
 public:
  struct Hooks {
    std::function<void(std::unique_ptr<Message>)> deliver;  // Null marks the end of the stream.
    Callback flushed;
    Callback given_up;
    Callback carried;  // A piece has left SimGrid, so the stream may be destroyed.
  };

  Stream(Network& network, Route& route, Windows windows, const Random& random, Hooks hooks);

  void send(std::unique_ptr<Message> message, Bytes size);
  // Drops what the send buffer has not taken, and ends the stream after the rest.
  void finish();
  // Drops everything.
  void abort();
  // Drops all but what is on the wire, and resends nothing.
  void lose_sender();
  // From now on nothing gets through.
  void black_hole() { black_holed_ = true; }
  void set_reading(bool reading);

  [[nodiscard]] bool flushed() const;
  [[nodiscard]] bool carrying() const { return carrying_; }
  [[nodiscard]] Obstacle obstacle() const;

 private:
  struct Queued {
    std::unique_ptr<Message> message;
    Bytes end;
    Instant arrives;
  };
  struct Acknowledgement {
    Bytes up_to;
    Instant returns;
  };

  [[nodiscard]] Instant now() const { return network_.loop().now(); }
  [[nodiscard]] Bytes acknowledged() const;
  [[nodiscard]] Bytes window() const;
  [[nodiscard]] bool receiver_reads() const { return reading_ && !route_.to->frozen(); }
  void pump();
  void send_piece(Bytes size);
  void piece_left(Bytes size, Instant started, Instant left);
  Duration suffer_loss(Bytes size);
  void deliver();
  void stall();
  void retransmit();

  Network& network_;
  Route& route_;
  Windows windows_;  // The sender's send window and the receiver's receive window.
  Random random_;
  Hooks hooks_;

  std::deque<Queued> messages_;
  std::size_t messages_sent_ = 0;
  std::deque<Acknowledgement> acknowledgements_;
  Bytes written_ = 0;
  Bytes sent_ = 0;
  Bytes acknowledged_ = 0;
  Bytes read_ = 0;
  Instant wire_free_;
  Instant last_arrival_;

  double congestion_window_;
  Instant recovering_until_;
  int retransmissions_ = 0;
  Duration first_timeout_{};

  bool reading_ = true;
  bool carrying_ = false;
  bool overflowed_ = false;
  bool finished_ = false;
  bool aborted_ = false;
  bool black_holed_ = false;

  Timer send_timer_;
  Timer retransmit_timer_;
  Timer deliver_timer_;
  Timer thaw_timer_;
  Timer flushed_timer_;
};

}  // namespace mirrorlab::sim
