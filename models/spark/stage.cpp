#include "models/spark/stage.hpp"

namespace mirrorlab::spark {

void Stage::open(int tasks, Instant now) {
  open_ = true;
  tasks_.resize(tasks);
  local_since = now;
}

void Stage::queue(int task, const std::vector<int>& preferred) {
  if (state(task) == State::done) --done_;
  if (state(task) != State::waiting) ++waiting_;
  tasks_[task].state = State::waiting;
  for (const int executor : preferred) by_executor_[executor].push_back(task);
  if (preferred.empty()) indifferent_.push_back(task);
  all_.push_back(task);
}

std::vector<int> Stage::recall() {
  by_executor_.clear();
  indifferent_.clear();
  all_.clear();
  std::vector<int> recalled;
  for (int task = 0; task < tasks(); ++task) {
    if (state(task) == State::waiting) recalled.push_back(task);
  }
  return recalled;
}

std::optional<int> Stage::take(std::deque<int>& queue) {
  while (!queue.empty()) {
    const int task = queue.front();
    queue.pop_front();
    if (state(task) != State::waiting) continue;
    tasks_[task].state = State::running;
    --waiting_;
    return task;
  }
  return std::nullopt;
}

std::optional<int> Stage::take_local(int executor) {
  const auto own = by_executor_.find(executor);
  const auto task = own != by_executor_.end() ? take(own->second) : std::nullopt;
  return task ? task : take(indifferent_);
}

std::optional<int> Stage::take_any() { return take(all_); }

void Stage::finish(int task) {
  tasks_[task].state = State::done;
  ++done_;
}

}  // namespace mirrorlab::spark
