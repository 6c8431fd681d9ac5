#include <fmt/core.h>

#include <set>

#include "base/format.hpp"
#include "experiment/fault.hpp"
#include "testbed/report/sections.hpp"

namespace mirrorlab::report {
namespace {

constexpr std::size_t enough_events = 12;

// The first of every kind and the first faults; then, while there is room, the earliest of the rest.
std::set<std::size_t> key_events(const std::vector<RunEvent>& events) {
  std::set<std::size_t> chosen;
  std::set<std::string_view> kinds;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (kinds.insert(events[i].kind).second) chosen.insert(i);
  }
  std::size_t faults = 0;
  for (std::size_t i = 0; i < events.size() && faults < enough_events; ++i) {
    if (!is_fault(events[i])) continue;
    chosen.insert(i);
    ++faults;
  }
  for (std::size_t i = 0; i < events.size() && chosen.size() < enough_events; ++i) chosen.insert(i);
  return chosen;
}

}  // namespace

bool is_fault(const RunEvent& event) {
  for (int kind = 0; kind <= static_cast<int>(FaultKind::large_record); ++kind) {
    if (event.kind == name_of(static_cast<FaultKind>(kind))) return true;
  }
  return false;
}

void add_events(Page& page, const Result& result) {
  if (result.events.empty()) return;
  page.heading("Key events");
  const auto chosen = key_events(result.events);
  const auto time_width = fmt::format("{:.2f}", result.events[*chosen.rbegin()].at).size();
  for (const auto index : chosen) {
    const auto& event = result.events[index];
    auto text = event.where.empty() ? event.kind : event.kind + " " + event.where;
    if (!event.message.empty()) text += ": " + event.message;
    page.wrapped(fmt::format("  {:{}.2f} s  ", event.at, time_width), text,
                 is_fault(event) ? Tone::caution : Tone::plain);
  }
  const auto more = std::ssize(result.events) - std::ssize(chosen);
  if (more > 0) page.wrapped("  ", fmt::format("--json has {}.", counted(more, "more event")));
}

}  // namespace mirrorlab::report
