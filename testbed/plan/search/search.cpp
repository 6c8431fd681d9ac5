#include "testbed/plan/search/search.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <span>
#include <tuple>

#include "testbed/plan/search/tuner.hpp"

namespace mirrorlab::plan {
namespace {

// A choice is not simulated if the estimate gives it less than this share of what the goal needs.
constexpr double hopeless_in_a_list = 0.6;
constexpr double hopeless_in_a_search = 0.8;

// Multiples of the load to aim at: for keeping up, for catching up soon, and all that can be had.
constexpr double enough = 1.05;
constexpr double plenty = 3;
constexpr double utmost = 1e9;

// Going down a list stops after so many simulated requests, a measure of work that is the same on every machine.
constexpr std::int64_t most_requests_for_a_list = 4'000'000;
constexpr std::int64_t requests_for_a_start = 10'000;
constexpr std::size_t least_of_a_list = 8;
constexpr std::size_t side_by_side = 2;

// As miss() counts: one expectation alone, by up to about a third.
constexpr double narrow_miss = 1.15;

bool is_unseen(const Knob& knob) { return !knob.is_estimated(); }

class Search {
 public:
  Search(Space& space, Trials& trials, const Goal& goal, std::uint64_t seed)
      : space_(space),
        trials_(trials),
        goal_(goal),
        tuner_(space),
        seeds_{seed},
        needs_(least_load_limits(*space.scenario(space.as_is()), goal)) {}

  // On the seeds that it knows of.
  Found find(std::size_t most_listed) {
    best_.reset();
    closest_miss_ = std::numeric_limits<double>::infinity();
    const Choice strongest = tuner_.strongest(space_.start(), 0);
    passes(space_.as_is());
    const bool exhaustive = go_down_list(most_listed);
    if (!exhaustive && find_any()) {
      for (int index = 0; index < space_.size() && space_.knob(index).is_priced(); ++index) lower(index);
      drop_changes();
    }
    if (!best_ && exhaustive) passes(strongest);
    if (best_) return {true, *best_, seeds_.front(), strongest, exhaustive};
    if (!closest_) return {false, space_.as_is(), seeds_.front(), strongest, exhaustive};
    return {false,
            closest_->choice,
            closest_->seed,
            strongest,
            exhaustive,
            closest_->failure.moves,
            sacrificed_for(*closest_),
            closest_->failure.shortfalls,
            closest_->failure.lengthened};
  }

  void add_seed(std::uint64_t seed) { seeds_.push_back(seed); }

 private:
  struct Attempt {
    Choice choice;
    std::uint64_t seed = 0;
    Failure failure;
  };

  // What it has cost, at the least, to meet all that `closest` misses. Empty if no like run has met that.
  [[nodiscard]] std::vector<Verdict> sacrificed_for(const Attempt& closest) const {
    const auto metric = [](const Verdict& verdict) { return verdict.expectation.metric; };
    const auto wanted = unmet(
        goal_,
        trials_.result_of(with_moves(with_seed(space_.source(closest.choice), closest.seed), closest.failure.moves)));
    if (wanted.empty()) return {};
    std::vector<Verdict> least;
    for (const auto& [choice, seed, moves] : failed_) {
      if (seed != closest.seed || moves != closest.failure.moves) continue;
      const auto source = with_moves(with_seed(space_.source(choice), seed), moves);
      auto missed = unmet(goal_, trials_.result_of(source));
      if (missed.empty() || !doubts(goal_, source, trials_.result_of(source)).empty()) continue;
      if (std::ranges::find_first_of(missed, wanted, {}, metric, metric) != missed.end()) continue;
      if (least.empty() || miss(missed) < miss(least)) least = std::move(missed);
    }
    return least;
  }

  double miss_of(const Choice& choice) {
    if (!space_.admits(choice)) return std::numeric_limits<double>::infinity();
    // The latest seed has already proved the hardest once.
    for (auto seed = seeds_.rbegin(); seed != seeds_.rend(); ++seed) {
      const Failure failure = failure_of(goal_, with_seed(space_.source(choice), *seed), trials_);
      const double missed = miss(failure.shortfalls);
      if (missed == 0) continue;
      failed_.emplace(choice, *seed, failure.moves);
      // Of two that are as close, the one that carries more shows what the real limit is.
      if (missed < closest_miss_ ||
          (missed == closest_miss_ && space_.limits(choice) > space_.limits(closest_->choice))) {
        closest_ = Attempt{choice, *seed, failure};
        closest_miss_ = missed;
      }
      return missed;
    }
    if (!best_ || space_.cost(choice) < space_.cost(*best_)) best_ = choice;
    // It has just shown how little is enough, whatever the estimate made of it.
    std::ranges::transform(needs_, space_.limits(choice), needs_.begin(),
                           [](double need, double limit) { return std::min(need, limit); });
    return 0;
  }

  bool passes(const Choice& choice) { return miss_of(choice) == 0; }
  bool improves(const Choice& choice) { return space_.cost(choice) < space_.cost(*best_) && passes(choice); }

  bool has_hope(const Choice& choice, double share = hopeless_in_a_search) {
    return std::ranges::equal(space_.limits(choice), needs_,
                              [share](double limit, double need) { return limit >= share * need; });
  }

  void prepare(std::span<const Choice> choices) {
    std::vector<ScenarioSource> sources;
    for (const Choice& choice : choices) {
      if (space_.admits(choice)) sources.push_back(with_seed(space_.source(choice), seeds_.back()));
    }
    trials_.prepare(sources);
  }

  // Tries every choice, the cheapest first. False if they are too many, or take too long.
  bool go_down_list(std::size_t most_listed) {
    std::vector<Choice> list{{}};
    for (const Knob& knob : space_.knobs()) {
      if (list.size() * knob.notches.size() > most_listed) return false;
      for (Choice& shorter : std::exchange(list, {})) {
        shorter.push_back(0);
        for (; shorter.back() <= knob.last(); ++shorter.back()) list.push_back(shorter);
      }
    }
    std::erase_if(list, [this](const Choice& choice) {
      return (best_ && space_.cost(choice) >= space_.cost(*best_)) || !has_hope(choice, hopeless_in_a_list);
    });
    std::ranges::stable_sort(list, {}, [this](const Choice& choice) { return space_.cost(choice); });
    std::int64_t requests = 0;
    for (std::size_t index = 0; index < list.size(); ++index) {
      if (index >= least_of_a_list && requests > most_requests_for_a_list) return false;
      if (index % side_by_side == 1)
        prepare(std::span(list).subspan(index, std::min(side_by_side, list.size() - index)));
      if (passes(list[index])) break;
      requests +=
          requests_for_a_start + trials_.result_of(with_seed(space_.source(list[index]), seeds_.back())).run.requests;
    }
    return true;
  }

  bool find_any() {
    const Choice start = space_.start();
    const Choice generous = made_generous(space_, start, is_unseen);
    const Choice strong = tuner_.leanest(generous, 0, utmost);
    if (has_hope(strong) && !passes(tuner_.leanest(start, 0, enough)) && !best_) {
      passes(tuner_.leanest(generous, 0, plenty));
    }
    if (!best_ && !passes(strong) && has_hope(strong)) feel_around(strong);
    return best_.has_value();
  }

  // What the goal lacks is something that the estimate cannot see, so only simulations can point the way.
  void feel_around(Choice choice) {
    for (double missed = miss_of(choice); !best_;) {
      std::vector<Choice> neighbours;
      for (int index = 0; index < space_.size(); ++index) {
        for (const int notch : notches_to_feel(space_.knob(index), choice[index])) {
          if (notch != choice[index]) neighbours.push_back(with(choice, index, notch));
        }
      }
      prepare(neighbours);
      const auto nearest = std::ranges::min_element(neighbours, {}, [this](const Choice& one) { return miss_of(one); });
      if (nearest == neighbours.end() || miss_of(*nearest) > missed - 0.05) return;
      missed = miss_of(*nearest);
      choice = *nearest;
    }
  }

  static std::vector<int> notches_to_feel(const Knob& knob, int now) {
    if (knob.price == Price::workers) return {std::min(now + 1, knob.last())};  // A spare, for one that is lost.
    std::vector<int> notches;
    for (int notch = 0; notch <= knob.last(); ++notch) {
      const bool is_end = notch == 0 || notch == knob.last();
      if (knob.effect == Effect::peaked || (is_end && (is_unseen(knob) || knob.named))) notches.push_back(notch);
    }
    return notches;
  }

  // The most that can be done with this notch of a priced knob, when the dearer ones are settled.
  Choice best_effort(int index, int notch) {
    Choice from = with(*best_, index, notch);
    for (int later = index + 1; later < space_.size(); ++later) {
      const Knob& knob = space_.knob(later);
      if (knob.is_priced() && knob.effect == Effect::unseen) from[later] = knob.generous;
    }
    return tuner_.leanest(from, index + 1, utmost);
  }

  bool can_do_with(int index, int notch) {
    const Choice choice = best_effort(index, notch);
    const double missed = miss_of(choice);
    if (missed == 0) return true;
    for (int later = index + 1; later < space_.size(); ++later) {
      const Knob& knob = space_.knob(later);
      // What makes no difference to the estimate can still decide a narrow miss.
      const bool try_ends = missed < narrow_miss && !knob.is_priced();
      for (int other = knob.last(); other >= 0; --other) {
        if (knob.effect != Effect::peaked && !(try_ends && (other == 0 || other == knob.last()))) continue;
        if (has_hope(with(choice, later, other)) && passes(with(choice, later, other))) return true;
      }
    }
    return false;
  }

  void lower(int index) {
    // Dealing makes some counts carry less than smaller ones. Without those, what works has a lower bound.
    std::vector<int> notches;
    double most = 0;
    for (int notch = 0; notch < (*best_)[index]; ++notch) {
      const Choice strongest = tuner_.strongest(with(*best_, index, notch), index + 1);
      if (!has_hope(strongest)) continue;
      const double limit = space_.limits(strongest)[space_.knob(index).pipeline];
      if (limit >= 0.98 * most) notches.push_back(notch);
      most = std::max(most, limit);
    }
    bisect(notches, [&](int notch) { return can_do_with(index, notch); });
  }

  // Finds the first that works. The last is tried first, since a good guess leaves nothing more to find.
  template <typename Works>
  static void bisect(std::span<const int> notches, const Works& works) {
    if (notches.empty() || !works(notches.back())) return;
    std::ranges::partition_point(notches.first(notches.size() - 1), [&](int notch) { return !works(notch); });
  }

  void drop_changes() {
    const int priced = static_cast<int>(std::ranges::count_if(space_.knobs(), &Knob::is_priced));
    Choice plain = *best_;
    for (int index = priced; index < space_.size(); ++index) {
      if (is_unseen(space_.knob(index))) plain[index] = space_.as_is()[index];
    }
    improves(plain);
    if (!improves(tuner_.leanest(*best_, priced, enough))) improves(tuner_.leanest(*best_, priced, plenty));

    for (bool dropped = true; std::exchange(dropped, false);) {
      for (int index = priced; index < space_.size(); ++index) {
        const Choice undone = with(*best_, index, space_.as_is()[index]);
        dropped = (has_hope(undone) && improves(undone)) || dropped;
      }
    }
    for (int index = priced; index < space_.size(); ++index) {
      if (!is_unseen(space_.knob(index))) continue;
      std::vector<int> nearer;
      const int step = (*best_)[index] > space_.as_is()[index] ? 1 : -1;
      for (int notch = space_.as_is()[index]; notch != (*best_)[index]; notch += step) nearer.push_back(notch);
      bisect(nearer, [&](int notch) { return passes(with(*best_, index, notch)); });
    }
  }

  Space& space_;
  Trials& trials_;
  const Goal& goal_;
  Tuner tuner_;
  std::vector<std::uint64_t> seeds_;
  std::vector<double> needs_;
  std::optional<Choice> best_;
  std::set<std::tuple<Choice, std::uint64_t, Moves>> failed_;
  std::optional<Attempt> closest_;
  double closest_miss_ = 0;
};

}  // namespace

// It searches on one seed and confirms on all. A seed that refutes the answer joins the search, which starts again.
Found search(Space& space, Trials& trials, const Goal& goal, const std::vector<std::uint64_t>& seeds,
             std::size_t most_listed) {
  Search search(space, trials, goal, seeds.front());
  for (;;) {
    Found found = search.find(most_listed);
    if (!found.feasible) return found;
    std::vector<ScenarioSource> sources;
    sources.reserve(seeds.size());
    for (const std::uint64_t seed : seeds) sources.push_back(with_seed(space.source(found.choice), seed));
    trials.prepare(sources);
    const auto refuting = std::ranges::find_if(
        sources, [&](const ScenarioSource& source) { return !failure_of(goal, source, trials).shortfalls.empty(); });
    if (refuting == sources.end()) return found;
    search.add_seed(seeds[refuting - sources.begin()]);
  }
}

}  // namespace mirrorlab::plan
