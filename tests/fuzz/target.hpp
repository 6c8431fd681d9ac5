#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace mirrorlab::fuzz {

// One parser, with what must hold of whatever it accepts.
struct Target {
  std::string_view name;
  void (*run)(const std::string& input);  // May throw InputError, and nothing else.
  const char* marker;                     // A regular expression that picks its seeds among the project's texts.
  std::vector<std::string> own_seeds;     // For a format of which the project keeps no text.
};

std::vector<Target> value_targets();
std::vector<Target> config_targets();
std::vector<Target> stored_targets();

// Aborts unless it holds, which makes libFuzzer save the input.
void require(bool holds, std::string_view promise, std::string_view evidence = {});

// A refusal says what is wrong and what to do about it.
void require_helpful(const Diagnostic& diagnostic);

// Whether `attempt` ended without an InputError, so that one input can go to several readers.
template <typename Attempt>
bool accepted(const Attempt& attempt) {
  try {
    attempt();
    return true;
  } catch (const InputError& error) {
    require_helpful(error.diagnostic());
    return false;
  }
}

// Lets any mutation that changes the input's length try it under another choice.
template <typename Choice>
Choice chosen_by(const std::string& input, std::initializer_list<Choice> choices) {
  return choices.begin()[input.size() % choices.size()];
}

}  // namespace mirrorlab::fuzz
