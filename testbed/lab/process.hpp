#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/units.hpp"

namespace mirrorlab::lab {

using Path = std::filesystem::path;
using Words = std::vector<std::string>;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  // Whether all of it was written.
  [[nodiscard]] bool write(std::string_view bytes) const;

 private:
  int number_;
};

// These throw RunError.
Descriptor open_file(const Path& path, int flags);
void write_file(const Path& path, std::string_view bytes);
[[noreturn]] void fail_with_errno(const std::string& attempt);
[[noreturn]] void fail_with_errno(const std::string& attempt, const std::string& fix);

// Empty if there is no such file.
std::string contents_of(const Path& path);

// On PATH, or where root's tools are.
std::optional<Path> find_program(const std::string& name);

struct Usage {
  Duration cpu{};
  Bytes resident_peak = 0;
};

// A child that appends all its output to a file. It is killed with this object.
class Process {
 public:
  // It joins the process group `group`, or with 0 leads one of its own, so a terminal's Ctrl-C never reaches it.
  Process(const Words& command, Path log, pid_t group);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t id() const { return id_; }
  [[nodiscard]] bool running();
  [[nodiscard]] bool succeeded() const { return status_ == 0; }
  // As last seen, if it has ended.
  Usage usage();

  void signal(int number);
  void tell(std::string_view line) const;
  // Closes its standard input, and waits for it to end.
  void dismiss();

  // The whole lines that it has written since the last call.
  Words new_lines();
  // The end of its output, for an error.
  [[nodiscard]] std::string last_words() const;

 private:
  void reap(int flags);

  Path log_;
  Descriptor input_;
  Descriptor output_;
  std::string partial_line_;
  pid_t id_ = 0;
  std::optional<int> status_;
  Usage usage_;
};

}  // namespace mirrorlab::lab
