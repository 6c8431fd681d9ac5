#pragma once

#include <string>
#include <vector>

#include "testbed/check/setup/kafka/program.hpp"

namespace mirrorlab::check {

// NAME://host:port. The port is empty if the text is not of that form.
struct Listener {
  std::string name;  // In capitals, as Kafka compares them.
  std::string host;
  std::string port;
};

Listener parse_listener(std::string_view text);
std::vector<Listener> listeners_in(const Setting& setting);

// The items of a list, each up to its first colon and in capitals.
std::vector<std::string> names_in(const Setting& setting);

bool holds(const std::vector<std::string>& words, std::string_view word);

// Such as <HOST>, {ADDRESS} or :SERVERS:, which a script replaces before Kafka reads the file.
bool is_template_marker(std::string_view text);

}  // namespace mirrorlab::check
