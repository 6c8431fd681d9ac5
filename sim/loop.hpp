#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "base/units.hpp"

namespace mirrorlab::sim {

using Callback = std::function<void()>;

class Timer;

// The simulated clock and its timers. Timers due at one instant fire in the order in which they were set.
class Loop {
 public:
  Loop() = default;
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] Instant next_due() const { return heap_.empty() ? never : heap_.front().due; }

  // Fires timers until stop() is called or none is left.
  void run();
  void stop() { stopped_ = true; }
  [[nodiscard]] bool stopped() const { return stopped_; }

  // For a second source of events, which must move this clock along with its own: run() calls `driver` once, after
  // the current timer, and the driver calls skip_to() and fire_next() for as long as it has events.
  void hand_over(Callback driver) { driver_ = std::move(driver); }
  void skip_to(Instant instant);
  void fire_next();

 private:
  friend class Gate;
  friend class Timer;
  struct Entry {
    Instant due;
    std::uint64_t order;
    Timer* timer;

    [[nodiscard]] bool before(const Entry& other) const {
      return due != other.due ? due < other.due : order < other.order;
    }
  };

  void insert(Timer& timer);
  void remove(Timer& timer);
  void settle(std::size_t hole, const Entry& entry);
  void place(std::size_t position, const Entry& entry);

  std::vector<Entry> heap_;
  Instant now_;
  std::uint64_t timers_set_ = 0;
  std::uint64_t fired_in_this_span_ = 0;
  bool stopped_ = false;
  Callback driver_;
};

// Holds back the timers of a process that is not running, and lets them fire in order once it runs again.
class Gate {
 public:
  explicit Gate(Loop& loop) : loop_(loop) {}
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  [[nodiscard]] Loop& loop() const { return loop_; }
  [[nodiscard]] bool closed() const { return closures_ > 0; }
  void close() { ++closures_; }
  void open();

 private:
  friend class Loop;
  friend class Timer;
  Loop& loop_;
  int closures_ = 0;
  std::vector<Timer*> held_;
};

// A callback that can be set, moved and cancelled. It never fires after its owner is gone.
class Timer {
 public:
  Timer(Loop& loop, Callback callback) : loop_(loop), callback_(std::move(callback)) {}
  Timer(Gate& gate, Callback callback) : loop_(gate.loop()), gate_(&gate), callback_(std::move(callback)) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  // A past instant means now, and `never` cancels.
  void set(Instant due);
  void set_after(Duration delay) { set(loop_.now() + delay); }
  // Sets it unless it will already fire by then.
  void set_by(Instant due) {
    if (due < due_ && due_ > loop_.now()) set(due);
  }
  void set_now() { set_by(loop_.now()); }
  void cancel();

  [[nodiscard]] bool armed() const { return due_ != never; }

 private:
  friend class Loop;
  friend class Gate;
  static constexpr std::size_t not_queued = SIZE_MAX;

  Loop& loop_;
  Gate* gate_ = nullptr;
  Callback callback_;
  Instant due_ = never;
  std::size_t position_ = not_queued;  // Armed but not queued: its gate holds it.
};

// One-off callbacks, all cancelled when their owner goes.
class Agenda {
 public:
  explicit Agenda(Loop& loop) : loop_(loop) {}
  explicit Agenda(Gate& gate) : loop_(gate.loop()), gate_(&gate) {}

  void at(Instant due, Callback callback);
  void after(Duration delay, Callback callback) { at(loop_.now() + delay, std::move(callback)); }

 private:
  struct Slot {
    std::unique_ptr<Timer> timer;
    Callback callback;
  };

  Loop& loop_;
  Gate* gate_ = nullptr;
  std::vector<Slot> slots_;
  std::vector<std::size_t> free_;
};

}  // namespace mirrorlab::sim
