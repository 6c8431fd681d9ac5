#pragma once

#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

#include "base/units.hpp"

namespace mirrorlab::live {

// Many threads write, and one reads.
template <typename Letter>
class Mailbox {
 public:
  void put(Letter letter) {
    const std::scoped_lock lock(mutex_);
    letters_.push_back(std::move(letter));
    rung_ = true;
    bell_.notify_one();
  }

  // Ends the reader's wait, or its next, with no letter.
  void ring() {
    const std::scoped_lock lock(mutex_);
    rung_ = true;
    bell_.notify_one();
  }

  std::vector<Letter> take(Duration longest_wait) {
    std::unique_lock lock(mutex_);
    if (longest_wait > 0s) bell_.wait_for(lock, longest_wait, [this] { return rung_; });
    rung_ = false;
    return std::exchange(letters_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable bell_;
  std::vector<Letter> letters_;
  bool rung_ = false;
};

}  // namespace mirrorlab::live
