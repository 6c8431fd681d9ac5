#include "sim/loop.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"

namespace mirrorlab::sim {
namespace {

// A run that fires this many timers in one span would never end, whether its clock stands still or creeps. A larger
// model has more timers set, and may fire more.
constexpr Duration watched_span = 100ms;
constexpr std::uint64_t most_timers_a_span = 5'000'000;
constexpr std::uint64_t more_for_each_timer_set = 1000;

// Of each entry in the heap. Every level that an entry moves through touches another timer's memory.
constexpr std::size_t children = 4;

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
  if (instant.time_since_epoch() / watched_span != now_.time_since_epoch() / watched_span) fired_in_this_span_ = 0;
  now_ = instant;
}

void Loop::fire_next() {
  Timer& timer = *heap_.front().timer;
  skip_to(timer.due_);
  if (++fired_in_this_span_ > most_timers_a_span + more_for_each_timer_set * heap_.size()) {
    throw RunError("simulated time stopped advancing at " + std::to_string(to_seconds(now_)) + " s: over " +
                   format_count(most_timers_a_span) + " events came within " + format_duration(watched_span) +
                   "; look for a tick, back-off, timeout, interval or round trip at or near zero");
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

// Moves the hole up or down the heap to where the entry belongs.
void Loop::settle(std::size_t hole, const Entry& entry) {
  while (hole > 0 && entry.before(heap_[(hole - 1) / children])) {
    place(hole, heap_[(hole - 1) / children]);
    hole = (hole - 1) / children;
  }
  for (auto first = children * hole + 1; first < heap_.size(); first = children * hole + 1) {
    auto earliest = first;
    for (auto child = first + 1; child < std::min(first + children, heap_.size()); ++child) {
      if (heap_[child].before(heap_[earliest])) earliest = child;
    }
    if (!heap_[earliest].before(entry)) break;
    place(hole, heap_[earliest]);
    hole = earliest;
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
