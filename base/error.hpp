#pragma once

#include <stdexcept>
#include <string>

namespace mirrorlab {

// Where a user wrote something. `file` may also be "--set"; line 0 means the whole of it.
struct Location {
  std::string file;
  int line = 0;

  [[nodiscard]] std::string text() const;
  bool operator==(const Location&) const = default;
};

struct Diagnostic {
  Location where;
  std::string cause;
  std::string fix;

  // On one line: "file:line: cause; fix: fix".
  [[nodiscard]] std::string text() const;
  bool operator==(const Diagnostic&) const = default;
};

// The user's input is wrong: exit status 2.
class InputError : public std::runtime_error {
 public:
  InputError(Location where, std::string cause, std::string fix);
  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

// The run could not be carried out: exit status 3.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void fail_invariant(const char* invariant);

// Stays on in release builds: no answer is better than a wrong one.
inline void ensure(bool holds, const char* invariant) {
  if (!holds) fail_invariant(invariant);
}

}  // namespace mirrorlab
