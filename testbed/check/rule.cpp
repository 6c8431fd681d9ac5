#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

std::string_view name_of(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

void Findings::add(Severity severity, const Place& place, std::string_view message, std::string_view fix) {
  all_->push_back({std::string(code_), severity, place.where, place.key, std::string(message), std::string(fix)});
}

void Findings::error(const Place& place, std::string_view message, std::string_view fix) {
  add(Severity::error, place, message, fix);
}

void Findings::warn(const Place& place, std::string_view message, std::string_view fix) {
  add(Severity::warning, place, message, fix);
}

void Findings::note(const Place& place, std::string_view message, std::string_view fix) {
  add(Severity::note, place, message, fix);
}

}  // namespace mirrorlab::check
