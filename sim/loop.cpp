#include "sim/loop.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/error.hpp"

namespace mirrorlab::sim {
namespace {

constexpr std::uint64_t most_timers_an_instant = 20'000'000;

}  // namespace

void Loop::run() {
  stopped_ = false;
  while (!stopped_) {
    if (driver_) {
      std::exchange(driver_, nullptr)();
    } else if (heap_.empty()) {
      return;
    } else {
      fire_next();
    }
  }
}

void Loop::skip_to(Instant instant) {
  instant = std::min(instant, next_due());
  if (instant <= now_) return;
  now_ = instant;
  fired_at_this_instant_ = 0;
}

void Loop::fire_next() {
  Timer& timer = *heap_.front().timer;
  skip_to(timer.due_);
  if (++fired_at_this_instant_ > most_timers_an_instant) {
    throw RunError("simulated time stopped advancing at " + std::to_string(to_seconds(now_)) +
                   " s; look for a back-off, timeout or interval of zero");
  }
  remove(timer);
  if (timer.gate_ != nullptr && timer.gate_->closed()) {
    timer.gate_->held_.push_back(&timer);
    return;
  }
  timer.due_ = never;
  timer.callback_();
}

void Loop::insert(Timer& timer) {
  const Entry entry{timer.due_, timers_set_++, &timer};
  if (timer.position_ == Timer::not_queued) {
    timer.position_ = heap_.size();
    heap_.push_back(entry);
  }
  settle(timer.position_, entry);
}

void Loop::remove(Timer& timer) {
  const auto hole = std::exchange(timer.position_, Timer::not_queued);
  const Entry last = heap_.back();
  heap_.pop_back();
  if (hole < heap_.size()) settle(hole, last);
}

// Moves the hole up or down the binary heap to where the entry belongs.
void Loop::settle(std::size_t hole, const Entry& entry) {
  while (hole > 0 && entry.before(heap_[(hole - 1) / 2])) {
    place(hole, heap_[(hole - 1) / 2]);
    hole = (hole - 1) / 2;
  }
  for (auto child = 2 * hole + 1; child < heap_.size(); child = 2 * hole + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].before(heap_[child])) ++child;
    if (!heap_[child].before(entry)) break;
    place(hole, heap_[child]);
    hole = child;
  }
  place(hole, entry);
}

void Loop::place(std::size_t position, const Entry& entry) {
  heap_[position] = entry;
  entry.timer->position_ = position;
}

void Gate::open() {
  ensure(closures_ > 0, "a gate opens only after it closed");
  if (--closures_ > 0) return;
  for (Timer* timer : std::exchange(held_, {})) {
    timer->due_ = loop_.now();
    loop_.insert(*timer);
  }
}

void Timer::set(Instant due) {
  if (due >= never || position_ == not_queued) cancel();
  if (due >= never) return;
  due_ = std::max(due, loop_.now());
  loop_.insert(*this);
}

void Timer::cancel() {
  if (!armed()) return;
  due_ = never;
  if (position_ != not_queued) {
    loop_.remove(*this);
  } else {
    std::erase(gate_->held_, this);
  }
}

void Agenda::at(Instant due, Callback callback) {
  if (free_.empty()) {
    const auto index = slots_.size();
    Callback fire = [this, index] {
      free_.push_back(index);
      std::exchange(slots_[index].callback, nullptr)();
    };
    auto timer = gate_ != nullptr ? std::make_unique<Timer>(*gate_, fire) : std::make_unique<Timer>(loop_, fire);
    slots_.push_back({std::move(timer), nullptr});
    free_.push_back(index);
  }
  Slot& slot = slots_[free_.back()];
  free_.pop_back();
  slot.callback = std::move(callback);
  slot.timer->set(due);
}

}  // namespace mirrorlab::sim
