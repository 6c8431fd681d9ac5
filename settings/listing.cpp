#include "settings/listing.hpp"

#include <fmt/core.h>

#include "settings/secrets.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

std::string identity_of(const Entry& entry) { return entry.where.text() + " " + entry.key; }

}  // namespace

void Listing::add(std::string_view key, std::string value) {
  std::string origin = otherwise_;
  if (const auto found = origins_.find(key); found != origins_.end()) {
    const Entry& entry = found->second;
    const bool as_written = entry.key == key && entry.value == value;
    origin = entry.where.text() + (as_written ? "" : fmt::format(" ({})", shown_entry(entry)));
    listed_.insert(identity_of(entry));
  }
  rows_.push_back({std::string(key), std::move(value), std::move(origin)});
}

void Listing::add_millis(std::string_view key, Duration time) {
  add(key, time >= forever ? "no limit" : fmt::format("{:.15g}", static_cast<double>(time.count()) / 1e6));
}

void Listing::add_others() {
  for (const auto& [key, entry] : origins_) {
    if (listed_.contains(identity_of(entry))) continue;
    add(key, mentions_secret(entry.key) || mentions_secret(entry.value) ? "hidden" : entry.value);
  }
}

}  // namespace mirrorlab::settings
