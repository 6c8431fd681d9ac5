#pragma once

#include <array>
#include <vector>

#include "testbed/budget/subject.hpp"

// The five kinds of outage, and how each is staged so that it lasts a chosen time. docs/retries.md defines them.
namespace mirrorlab::budget {

enum class Outage { leader_change, broker_crash, broker_freeze, under_min_isr, link_cut };

inline constexpr std::array all_outages{Outage::leader_change, Outage::broker_crash, Outage::broker_freeze,
                                        Outage::under_min_isr, Outage::link_cut};

std::string_view name_of(Outage outage);

// How the outage of a dead or silent leader ends.
enum class Ending { returns, replaced };

// A request is in flight for a tiny share of the time, so a fault at a random moment would seldom catch one. A hitch
// just before the fault makes sure that it does.
enum class Onset {
  unconfirmed,  // Followers hold back, so a batch is stored but not yet confirmed, or confirmed but not yet copied.
  unread,       // A leader that is about to die holds back, so a request is sent but not yet read.
  random,
};

// One way in which an outage can go, whatever its length.
struct Take {
  Outage outage{};
  Ending ending{};
  Onset onset{};
  std::uint64_t seed = 0;
};

// Empty if the outage cannot befall this subject.
std::vector<Take> takes_of(const Subject& subject, Outage outage, int seeds);

struct Staging {
  ScenarioSource source;
  Duration begins{};
};

// The loads go on for `tail` after the outage.
Staging stage(const Subject& subject, const Take& take, Duration length, Duration tail);
Staging stage_calm(const Subject& subject, Duration length);

}  // namespace mirrorlab::budget
