#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/reader/node.hpp"
#include "experiment/scenario.hpp"

// The settings that a plan may change.
namespace mirrorlab::plan {

// What a knob's value costs, the dearest first. The rest count only as changes.
enum class Price { workers, tasks, heap, buffer, interval, none };

enum class Effect {
  more_helps,  // The estimate sees it, and its last notch is the best.
  mixed,       // The estimate sees it, and has to find the best notch.
  unseen,      // Only a simulation shows what it does.
  peaked,      // The same, and both of its ends can be too far.
};

struct Notch {
  std::string text;  // As for --set. Empty for a default that is not known here.
  double amount = 0;
  bool allowed = true;  // False for the scenario's own value, if it lies outside what --vary names.
};

struct Knob {
  std::string path;
  Price price = Price::none;
  Effect effect = Effect::more_helps;
  std::vector<Notch> notches;  // Rising.
  int as_is = 0;
  int generous = 0;  // The notch that is the most likely to meet a goal.
  bool by_default = true;
  bool named = false;  // By --vary.
  int pipeline = 0;
  // Sets it in a scenario that has been read, which is far quicker than reading it again.
  void (*set)(Pipeline&, int) = nullptr;

  [[nodiscard]] bool is_priced() const { return price != Price::none; }
  [[nodiscard]] bool is_estimated() const { return effect <= Effect::mixed; }
  [[nodiscard]] int last() const { return static_cast<int>(notches.size()) - 1; }

  // Sorts `others` and the scenario's own value into the notches. The last one is then the generous one.
  void offer(const Notch& own, std::vector<Notch> others);
};

// Every knob that is known by name, with the notches that it has unless --vary gives some.
std::vector<Knob> known_knobs(const Scenario& scenario, std::vector<std::string>& warnings);

// Those that `vary` names, each as PATH, PATH=LOW..HIGH or PATH=A,B,C; the default ones if it is empty. The dearest
// come first. Throws InputError.
std::vector<Knob> knobs_for(const Scenario& scenario, const reader::Node& root, const std::vector<std::string>& vary,
                            std::vector<std::string>& warnings);

// Whole numbers from `low` to `high`: every one up to a few hundred, and then ever fewer.
std::vector<Notch> counts_between(std::int64_t low, std::int64_t high);

// With the largest unit that leaves it whole.
std::string size_text(Bytes size);
std::string time_text(Duration time);

}  // namespace mirrorlab::plan
