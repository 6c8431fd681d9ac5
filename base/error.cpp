#include "base/error.hpp"

#include <utility>

namespace mirrorlab {

std::string Location::text() const { return line > 0 ? file + ":" + std::to_string(line) : file; }

std::string Diagnostic::text() const {
  std::string line = where.file.empty() ? cause : where.text() + ": " + cause;
  if (!fix.empty()) line += "; fix: " + fix;
  return line;
}

InputError::InputError(Location where, std::string cause, std::string fix)
    : std::runtime_error(Diagnostic{where, cause, fix}.text()),
      diagnostic_{std::move(where), std::move(cause), std::move(fix)} {}

void fail_invariant(const char* invariant) {
  throw RunError(std::string("a fault in Mirrorlab itself; this should hold but does not: ") + invariant);
}

}  // namespace mirrorlab
