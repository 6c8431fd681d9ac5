#pragma once

#include <functional>
#include <memory>

#include "testbed/lab/bench.hpp"

namespace mirrorlab::lab {

// A broker or a worker: one process after another, under faults that may overlap.
class Member {
 public:
  struct News {
    Words lines;
    bool ended = false;
    std::optional<std::string> died;  // Its last words, if nobody had asked it to end. It then stays down.
  };

  Member(const Bench& bench, std::string name, int site, std::function<Words()> command);

  // Starts its process if none runs and nothing keeps it down.
  News poll();

  // Each of these keeps it down until a matching release().
  void keep_down() { ++kept_down_; }
  void crash() { end(SIGKILL); }
  void stop() { end(SIGTERM); }
  void release();

  void freeze();
  void thaw();

  void tell(std::string_view line) const;
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool has_process() const { return process_ != nullptr; }
  [[nodiscard]] pid_t process_id() const { return process_ ? process_->id() : 0; }
  [[nodiscard]] bool is_up() const { return process_ && !ending_ && frozen_ == 0; }
  [[nodiscard]] bool is_meant_to_be_up() const { return kept_down_ == 0 && frozen_ == 0 && !dead_; }
  [[nodiscard]] std::string last_words() const { return process_ ? process_->last_words() : "it does not run"; }
  // Over all its lives.
  Usage usage();

 private:
  void end(int signal);

  const Bench& bench_;
  std::string name_;
  int site_;
  std::function<Words()> command_;
  std::unique_ptr<Process> process_;
  Usage former_lives_;
  int kept_down_ = 0;
  int frozen_ = 0;
  bool ending_ = false;
  bool dead_ = false;
};

}  // namespace mirrorlab::lab
