#include "sim/cpu.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace mirrorlab::sim {

Cpu::Cpu(Gate& gate, int cores) : gate_(gate), cores_(cores), timer_(gate, [this] { finish_one(); }) {}

double Cpu::speed() const { return ratio(cores_, static_cast<std::int64_t>(running_.size())); }

void Cpu::account() {
  const auto elapsed = gate_.loop().now() - accounted_;
  accounted_ += elapsed;
  if (gate_.closed()) return;
  progress_ += oversubscribed() ? scaled(elapsed, speed()) : elapsed;
  busy_time_ += elapsed * std::min(cores_, static_cast<int>(running_.size()));
}

Duration Cpu::busy_time() {
  account();
  return busy_time_;
}

std::vector<Thread*>::iterator Cpu::next_to_finish() {
  return std::ranges::min_element(running_, {}, [](const Thread* thread) { return thread->finishes_; });
}

void Cpu::reschedule() {
  if (running_.empty() || gate_.closed()) return timer_.cancel();
  const auto left = (*next_to_finish())->finishes_ - progress_;
  timer_.set_after(oversubscribed() ? scaled(left, 1 / speed()) : left);
}

void Cpu::finish_one() {
  account();
  const auto next = next_to_finish();
  Thread& thread = **next;
  running_.erase(next);
  thread.busy_ = false;
  reschedule();
  thread.done_();
}

void Thread::work(Duration cost) {
  ensure(!busy_, "a thread does one thing at a time");
  cpu_.account();
  busy_ = true;
  finishes_ = cpu_.progress_ + cost;
  cpu_.running_.push_back(this);
  cpu_.reschedule();
}

void Thread::cancel() {
  if (!busy_) return;
  cpu_.account();
  busy_ = false;
  std::erase(cpu_.running_, this);
  cpu_.reschedule();
}

}  // namespace mirrorlab::sim
