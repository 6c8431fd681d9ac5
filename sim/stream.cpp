#include "sim/stream.hpp"

#include <algorithm>
#include <cmath>

namespace mirrorlab::sim {
namespace {

constexpr Bytes segment = 1448;
constexpr Bytes largest_piece = 256'000;
constexpr double longest_piece_seconds = 0.004;

// Linux's defaults.
constexpr Duration least_retransmission_timeout = 200ms;
constexpr Duration most_retransmission_timeout = 120s;
constexpr int most_retransmissions = 15;
constexpr int most_retransmissions_when_closed = 8;

constexpr Duration kernel_tick = 4ms;

// An acknowledgement rides on the answer, so the round trip that the kernel measures is longer by up to this.
constexpr Duration most_wait_for_an_answer = 2500us;

// The kernel's timer wheel is the coarser the longer the wait.
Instant on_timer_wheel(Instant now, Duration wait) {
  Duration step = kernel_tick;
  while (wait >= 63 * step) step *= 8;
  return now + wait + step - (now + wait).time_since_epoch() % step;
}

}  // namespace

Stream::Stream(Network& network, Route& route, Windows windows, const Random& random, Hooks hooks)
    : network_(network),
      route_(route),
      windows_(windows),
      random_(random),
      hooks_(std::move(hooks)),
      congestion_window_(static_cast<double>(std::min(windows.send, windows.receive))),
      send_timer_(network.loop(), [this] { pump(); }),
      retransmit_timer_(network.loop(), [this] { retransmit(); }),
      deliver_timer_(route.to->gate, [this] { deliver(); }),
      thaw_timer_(route.to->gate, [this] { pump(); }),
      flushed_timer_(route.from->gate, [this] { hooks_.flushed(); }) {}

void Stream::send(std::unique_ptr<Message> message, Bytes size) {
  if (aborted_) return;
  written_ += std::max<Bytes>(size, 1);
  messages_.push_back({std::move(message), written_, never});
  pump();
  overflowed_ = !flushed();
}

void Stream::finish() {
  const Bytes buffered = std::max(sent_, acknowledged() + windows_.send);
  while (!messages_.empty() && messages_.back().end > buffered) messages_.pop_back();
  written_ = std::min(written_, buffered);
  finished_ = true;
  send(nullptr, 1);
}

void Stream::abort() {
  aborted_ = true;
  messages_.clear();
  messages_sent_ = 0;
  written_ = sent_;
  retransmit_timer_.cancel();
}

void Stream::lose_sender() {
  aborted_ = true;
  while (!messages_.empty() && messages_.back().arrives > now() + route_.rtt() / 2) messages_.pop_back();
  messages_sent_ = messages_.size();
  written_ = sent_;
  retransmit_timer_.cancel();
}

void Stream::set_reading(bool reading) {
  reading_ = reading;
  if (!reading) return;
  if (messages_sent_ > 0) deliver_timer_.set_by(messages_.front().arrives);
  // A sender that had filled the receive buffer learns of the room half a round trip later.
  if (sent_ < written_) send_timer_.set_by(now() + route_.rtt() / 2);
}

Bytes Stream::acknowledged() const {
  auto position = acknowledged_;
  for (const auto& acknowledgement : acknowledgements_) {
    if (acknowledgement.returns > now()) break;
    position = acknowledgement.up_to;
  }
  return position;
}

bool Stream::flushed() const { return written_ - acknowledged() <= windows_.send; }

Bytes Stream::window() const {
  auto window = std::min(windows_.send, windows_.receive);
  if (route_.link != nullptr) window = std::min(window, route_.link->options.max_window.value_or(window));
  if (route_.loss() > 0) window = std::min(window, static_cast<Bytes>(congestion_window_));
  return std::max<Bytes>(window, 1);
}

void Stream::pump() {
  while (!acknowledgements_.empty() && acknowledgements_.front().returns <= now()) {
    acknowledged_ = acknowledgements_.front().up_to;
    acknowledgements_.pop_front();
  }
  if (overflowed_ && flushed()) {
    overflowed_ = false;
    flushed_timer_.set_now();
  }
  if (sent_ == written_ || carrying_ || retransmit_timer_.armed()) return;
  if (now() < wire_free_) return send_timer_.set_by(wire_free_);
  if (black_holed_ || route_.silent()) return stall();

  auto room = acknowledged_ + window() - sent_;
  if (!receiver_reads()) room = std::min(room, read_ + windows_.receive - sent_);
  if (room > 0) return send_piece(std::min(room, written_ - sent_));
  if (!acknowledgements_.empty()) send_timer_.set_by(acknowledgements_.front().returns);
  if (route_.to->frozen()) thaw_timer_.set_now();
}

void Stream::send_piece(Bytes size) {
  const auto brief = std::min(route_.bandwidth() * longest_piece_seconds, static_cast<double>(largest_piece));
  size = std::min(size, std::max(static_cast<Bytes>(brief), segment));
  sent_ += size;
  if (const auto leaves = network_.reserve(route_, size)) {
    piece_left(size, now(), *leaves);
    if (sent_ < written_) send_timer_.set_by(wire_free_);
    return;
  }
  carrying_ = true;
  network_.share(route_, size, [this, size, started = now()] {
    carrying_ = false;
    piece_left(size, started, now());
    pump();
    hooks_.carried();
  });
}

void Stream::piece_left(Bytes size, Instant started, Instant left) {
  wire_free_ = left;
  // A real sender is clocked by the acknowledgement of each packet, so the window reopens a round trip after the
  // piece began to leave, not after it ended.
  acknowledgements_.push_back({sent_, std::max(left, started + route_.rtt())});
  last_arrival_ = std::max(last_arrival_, left + route_.rtt() / 2 + suffer_loss(size));
  for (; messages_sent_ < messages_.size() && messages_[messages_sent_].end <= sent_; ++messages_sent_) {
    messages_[messages_sent_].arrives = last_arrival_;
  }
  if (messages_sent_ > 0 && reading_) deliver_timer_.set_by(messages_.front().arrives);
}

// Reno: a loss halves the congestion window, at most once a round trip, and each window sent adds a segment.
// Returns how much later the piece is whole.
Duration Stream::suffer_loss(Bytes size) {
  if (route_.loss() <= 0) return {};
  const double packets = std::ceil(ratio(size, segment));
  if (random_.uniform() < std::pow(1 - route_.loss(), packets)) {
    const auto most = static_cast<double>(std::min(windows_.send, windows_.receive));
    congestion_window_ = std::min(most, congestion_window_ + static_cast<double>(segment * size) / congestion_window_);
    return {};
  }
  if (now() >= recovering_until_) congestion_window_ = std::max(congestion_window_ / 2, 2.0 * segment);
  recovering_until_ = std::max(recovering_until_, now() + route_.rtt() / 2);
  // Three later packets reveal a loss at once. Without them, or if the resend is lost too, a timer has to.
  Duration delay = route_.rtt();
  auto timeout = least_retransmission_timeout + route_.rtt();
  for (bool timed_out = packets < 4; timed_out || random_.uniform() < route_.loss(); timed_out = false) {
    delay += timeout;
    wire_free_ += timeout;
    timeout = std::min(2 * timeout, most_retransmission_timeout);
  }
  return delay;
}

void Stream::deliver() {
  if (messages_sent_ == 0 || !reading_) return;
  Queued& next = messages_.front();
  if (next.arrives > now()) return deliver_timer_.set(next.arrives);
  if (black_holed_ || route_.silent_since() <= next.arrives) {
    if (aborted_) return abort();
    for (auto& lost : messages_) lost.arrives = never;
    return stall();
  }
  read_ = next.end;
  auto message = std::move(next.message);
  messages_.pop_front();
  --messages_sent_;
  hooks_.deliver(std::move(message));
  if (messages_sent_ > 0 && reading_) deliver_timer_.set_by(messages_.front().arrives);
}

// Nothing tells the sender when a silent route is back: it finds out at its next retransmission.
void Stream::stall() {
  if (retransmit_timer_.armed()) return;
  if (retransmissions_ == 0) {
    // Doubling makes a second of these few milliseconds.
    const Duration exact =
        least_retransmission_timeout + route_.rtt() + random_.between(Duration{}, most_wait_for_an_answer);
    first_timeout_ = (exact / kernel_tick + 1) * kernel_tick;
  }
  // A probe for a lost tail goes first, and only then does the timeout start to double.
  const auto timeout = retransmissions_ == 0 ? least_retransmission_timeout + 2 * route_.rtt()
                                             : first_timeout_ * (1 << (retransmissions_ - 1));
  retransmit_timer_.set(on_timer_wheel(now(), std::min(timeout, most_retransmission_timeout)));
}

void Stream::retransmit() {
  if (black_holed_ || route_.silent()) {
    if (retransmissions_++ <= (finished_ ? most_retransmissions_when_closed : most_retransmissions)) return stall();
    abort();
    return hooks_.given_up();
  }
  retransmissions_ = 0;
  last_arrival_ = std::max(last_arrival_, now() + route_.rtt() / 2);
  for (std::size_t index = 0; index < messages_sent_; ++index) {
    if (messages_[index].arrives == never) messages_[index].arrives = last_arrival_;
  }
  if (messages_sent_ > 0) deliver_timer_.set_by(messages_.front().arrives);
  pump();
}

Obstacle Stream::obstacle() const {
  if (retransmit_timer_.armed()) return Obstacle::silence;
  // A full link or NIC is the limit whatever else this stream waits for: a larger window would gain nothing.
  const auto ports = route_.ports();
  if (route_.link != nullptr && ports[2]->meter.saturated(now())) return Obstacle::link;
  if (ports[0]->meter.saturated(now()) || ports[1]->meter.saturated(now())) return Obstacle::nic;
  if (carrying_ || now() < wire_free_) {
    const bool link_is_narrowest = route_.link != nullptr && route_.link->options.bandwidth <= route_.bandwidth();
    return link_is_narrowest ? Obstacle::link : Obstacle::nic;
  }
  if (sent_ == written_ || !receiver_reads()) return Obstacle::none;
  const bool held_by_loss = route_.loss() > 0 && window() == static_cast<Bytes>(congestion_window_) &&
                            window() < std::min(windows_.send, windows_.receive);
  return held_by_loss ? Obstacle::link : Obstacle::window;
}

}  // namespace mirrorlab::sim
