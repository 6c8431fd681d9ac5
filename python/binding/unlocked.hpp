#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>

#include <chrono>

namespace mirrorlab::python {

// Lets other Python threads run for as long as it lives.
class Unlocked {
 public:
  Unlocked() = default;
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { relock(); }

  // Lets Python act on Ctrl-C, and then calls `action` with the lock held. Either may throw. The lock is slow to get
  // from a busy thread, so a call soon after the last does nothing.
  template <typename Action>
  void visit(const Action& action) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_visit_) return;
    next_visit_ = now + std::chrono::milliseconds(50);
    relock();
    if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
    action();
    state_ = PyEval_SaveThread();
  }

  void visit() {
    visit([] {});
  }

 private:
  void relock() noexcept {
    if (state_ == nullptr) return;
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // An exiting interpreter ends a daemon thread here by unwinding it, which would abort the process.
      for (;;) pause();
    }
    state_ = nullptr;
  }

  PyThreadState* state_ = PyEval_SaveThread();
  std::chrono::steady_clock::time_point next_visit_;
};

}  // namespace mirrorlab::python
