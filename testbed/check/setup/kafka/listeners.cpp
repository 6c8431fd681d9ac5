#include "testbed/check/setup/kafka/listeners.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace mirrorlab::check {
namespace {

constexpr std::int64_t highest_port = 65535;

std::string capitals(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return upper;
}

bool is_host(std::string_view host) {
  return std::ranges::all_of(host, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-%._:[]").find(static_cast<char>(letter)) != std::string_view::npos;
  });
}

}  // namespace

Listener parse_listener(std::string_view text) {
  Listener listener;
  if (const auto end = text.find("://"); end != std::string_view::npos) {
    listener.name = capitals(text.substr(0, end));
    text.remove_prefix(end + 3);
  }
  const auto colon = text.rfind(':');
  listener.host = text.substr(0, colon);
  if (colon == std::string_view::npos || !is_host(listener.host)) return listener;
  const auto port = parse_integer(text.substr(colon + 1));
  if (port && *port <= highest_port) listener.port = text.substr(colon + 1);
  return listener;
}

std::vector<Listener> listeners_in(const Setting& setting) {
  std::vector<Listener> listeners;
  for (const auto& item : setting.list()) listeners.push_back(parse_listener(item));
  return listeners;
}

std::vector<std::string> names_in(const Setting& setting) {
  auto names = setting.list();
  for (auto& name : names) name = capitals(trim(name.substr(0, name.find(':'))));
  return names;
}

bool holds(const std::vector<std::string>& words, std::string_view word) { return std::ranges::count(words, word) > 0; }

bool is_template_marker(std::string_view text) {
  const bool shouts = text == capitals(text) && text != lowercase(text) && text.find("://") == std::string_view::npos;
  return shouts || text.find_first_of("<{$") != std::string_view::npos || text.starts_with('%') ||
         text.starts_with('@');
}

}  // namespace mirrorlab::check
