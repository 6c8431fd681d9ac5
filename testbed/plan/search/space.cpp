#include "testbed/plan/search/space.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "experiment/kinds.hpp"
#include "testbed/budget/budget.hpp"
#include "testbed/plan/estimate.hpp"
#include "testbed/sweep/heeding.hpp"

namespace mirrorlab::plan {
namespace {

constexpr std::size_t most_scenarios_kept = 512;

// Beyond this share of the heap, collections take over.
constexpr double usable_heap = 0.8;

bool differ(const std::vector<double>& limits, const std::vector<double>& others) {
  return !std::ranges::equal(limits, others,
                             [](double one, double other) { return one <= 1.05 * other && other <= 1.05 * one; });
}

}  // namespace

Space::Space(ScenarioSource base, std::vector<Knob> knobs, std::vector<std::string>& warnings)
    : base_(std::move(base)), original_(read_scenario(base_)), knobs_(std::move(knobs)) {
  for (const Knob& knob : knobs_) as_is_.push_back(knob.as_is);
  for (int index = 0; index < size(); ++index) {
    if (knobs_[index].named) try_out(index, warnings);
  }
}

// A value that is refused alone may still do beside another change, but a misspelt path never will.
void Space::try_out(int index, std::vector<std::string>& warnings) {
  Knob& knob = knobs_[index];
  std::optional<Diagnostic> refusal;
  bool any_works = false;
  sweep::Heeding heeding(knob.path);
  for (int notch = 0; notch <= knob.last(); ++notch) {
    if (notch == knob.as_is || (notch > 8 && notch < knob.last() - 1)) continue;
    try {
      auto source = this->source(with(as_is_, index, notch));
      const Scenario scenario = read_scenario(source);
      for (const auto& warning : scenario.warnings) {
        if (!any_works && std::ranges::count(original_.warnings, warning) == 0) warnings.push_back(warning);
      }
      any_works = true;
      heeding.note(scenario.warnings);
      if (knob.effect == Effect::unseen && differ(load_limits(scenario), load_limits(original_)))
        knob.effect = Effect::mixed;
    } catch (const InputError& error) {
      if (refusal) continue;
      refusal = {{"--vary " + knob.path},
                 fmt::format("at {}, {}", knob.notches[notch].text, error.diagnostic().cause),
                 error.diagnostic().fix};
    }
  }
  if (refusal && !any_works) throw InputError(refusal->where, refusal->cause, refusal->fix);
  heeding.require({"--vary " + knob.path});
  if (!refusal) return;
  warnings.push_back(refusal->text());
  knob.set = nullptr;  // Only the reader knows which values are refused.
}

Choice Space::start() const {
  Choice choice;
  for (const Knob& knob : knobs_) choice.push_back(knob.notches[knob.as_is].allowed ? knob.as_is : knob.generous);
  return choice;
}

Cost Space::cost(const Choice& choice) const {
  Cost cost{};
  for (int index = 0; index < size(); ++index) {
    const Knob& knob = knobs_[index];
    if (knob.is_priced()) cost[static_cast<std::size_t>(knob.price)] += knob.notches[choice[index]].amount;
    if (choice[index] != knob.as_is) ++cost[static_cast<std::size_t>(Price::none)];
    cost.back() += std::abs(choice[index] - knob.as_is);
  }
  return cost;
}

ScenarioSource Space::source(const Choice& choice) const {
  ScenarioSource source = base_;
  for (int index = 0; index < size(); ++index) {
    const Knob& knob = knobs_[index];
    if (choice[index] != knob.as_is) source.overrides.push_back(knob.path + "=" + knob.notches[choice[index]].text);
  }
  return source;
}

const Scenario* Space::scenario(const Choice& choice) {
  Choice read_as = choice;
  for (int index = 0; index < size(); ++index) {
    if (knobs_[index].set != nullptr) read_as[index] = as_is_[index];
  }
  if (scenarios_.size() >= most_scenarios_kept) scenarios_.clear();
  const auto [kept, fresh] = scenarios_.try_emplace(read_as);
  auto& scenario = kept->second;
  try {
    auto text = fresh ? source(read_as) : ScenarioSource{};
    if (fresh) scenario = read_scenario(text);
  } catch (const InputError&) {
    return nullptr;
  }
  if (!scenario) return nullptr;
  for (int index = 0; index < size(); ++index) {
    const Knob& knob = knobs_[index];
    if (knob.set != nullptr)
      knob.set(scenario->pipelines[knob.pipeline], static_cast<int>(knob.notches[choice[index]].amount));
  }
  return &*scenario;
}

const std::vector<double>& Space::limits(const Choice& choice) {
  const auto [kept, fresh] = limits_.try_emplace(choice);
  if (!fresh) return kept->second;
  for (int index = 0; index < size(); ++index) {
    if (!knobs_[index].notches[choice[index]].allowed) return kept->second;
  }
  const Scenario* changed = scenario(choice);
  if (changed != nullptr && is_safe(choice, *changed)) kept->second = load_limits(*changed);
  return kept->second;
}

// What the user has named is theirs to risk. Otherwise order and durability stay, and a heap is made smaller only if
// it would still hold full buffers, as it must after an outage that the scenario does not have.
bool Space::is_safe(const Choice& choice, const Scenario& scenario) const {
  for (int index = 0; index < size(); ++index) {
    const Knob& knob = knobs_[index];
    if (knob.named || choice[index] == knob.as_is) continue;
    const Pipeline& pipeline = scenario.pipelines[knob.pipeline];
    if (risks_more(pipeline, original_.pipelines[knob.pipeline])) return false;
    if (knob.price != Price::heap || choice[index] > knob.as_is || producer_of(pipeline) == nullptr) continue;
    if (ratio(memory_when_full(scenario)[knob.pipeline], pipeline.host.heap) > usable_heap) return false;
  }
  return true;
}

bool risks_more(const Pipeline& changed, const Pipeline& before) {
  if (producer_of(changed) == nullptr || producer_of(before) == nullptr) return false;
  const auto now = budget::risks_allowed_by(*producer_of(changed));
  const auto then = budget::risks_allowed_by(*producer_of(before));
  return now.reordering > then.reordering || now.loss > then.loss;
}

}  // namespace mirrorlab::plan
