#include "testbed/calibrate/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/client_costs.hpp"
#include "testbed/calibrate/least_squares.hpp"

namespace mirrorlab::calibrate {
namespace {

using settings::ClientFamily;
using settings::Compression;

enum class Part { task, network, broker };

// A cost, and how many times a measurement pays it. These are the sums that the simulation's models charge.
struct Term {
  Duration Costs::*cost;
  Part part;
  double (*amount)(const Measurement&);
  bool always_paid = true;
};

template <double Measurement::*count>
double each(const Measurement& row) {
  return row.*count;
}

template <double Measurement::*bytes>
double megabytes(const Measurement& row) {
  return row.*bytes / 1e6;
}

template <Compression codec>
double compressed(const Measurement& row) {
  return row.compression == codec ? row.bytes / 1e6 : 0;
}

double decompressed(const Measurement& row) { return row.source_compressed ? row.bytes / 1e6 : 0; }

constexpr auto terms = std::to_array<Term>({
    {&Costs::record, Part::task, each<&Measurement::records>},
    {&Costs::megabyte, Part::task, megabytes<&Measurement::bytes>},
    {&Costs::poll, Part::task, each<&Measurement::polls>},
    {&Costs::gzip, Part::task, compressed<Compression::gzip>, false},
    {&Costs::snappy, Part::task, compressed<Compression::snappy>, false},
    {&Costs::lz4, Part::task, compressed<Compression::lz4>, false},
    {&Costs::zstd, Part::task, compressed<Compression::zstd>, false},
    {&Costs::decompress, Part::task, decompressed, false},
    {&Costs::send_request, Part::network, each<&Measurement::requests>},
    {&Costs::send_megabyte, Part::network, megabytes<&Measurement::sent_bytes>},
    {&Costs::ack_record, Part::network, each<&Measurement::records>},
    {&Costs::broker_request, Part::broker, each<&Measurement::broker_requests>},
    {&Costs::broker_megabyte, Part::broker, megabytes<&Measurement::broker_bytes>},
});

std::string cost_name(Duration Costs::*cost) {
  return std::string(std::ranges::find(named_costs(), decltype(NamedCost::member){cost}, &NamedCost::member)->name);
}

CostOwner owner_of(const Term& term) { return term.part == Part::broker ? CostOwner::broker : CostOwner::worker; }

double cpu_of(const Measurement& row, CostOwner owner) { return owner == CostOwner::broker ? row.broker_cpu : row.cpu; }

// A total shows only the sum of each pair. The network thread's own time parts them.
struct Twins {
  Duration Costs::*task;
  Duration Costs::*network;
};
constexpr std::array twins{Twins{&Costs::record, &Costs::ack_record}, Twins{&Costs::megabyte, &Costs::send_megabyte}};

constexpr double implausible_factor = 50;  // No machine is that much slower or faster than another.

using Terms = std::vector<const Term*>;
using Rows = std::vector<const Measurement*>;

// Fits the costs of workers, or those of brokers, whose errors have nothing to do with each other.
class OwnerFit {
 public:
  OwnerFit(const Measurements& measurements, CostOwner owner, Calibration& calibration)
      : measurements_(measurements),
        owner_(owner),
        noun_(owner == CostOwner::broker ? "broker" : "worker"),
        calibration_(calibration),
        defaults_(default_costs(measurements.client)),
        costs_(defaults_) {
    for (const Measurement& row : measurements.rows) {
      if (!row.held_out && cpu_of(row, owner) > 0) rows_.push_back(&row);
    }
    for (const Term& term : terms) {
      if (owner_of(term) == owner) terms_.push_back(&term);
    }
  }

  void carry_out() {
    doubt_units();
    if (owner_ == CostOwner::worker) fit_network_thread();
    fit_totals();
    for (const Term* term : terms_) list(*term);
    add_residuals();
  }

 private:
  static Terms paid_in(const Rows& rows, Terms candidates) {
    std::erase_if(candidates, [&](const Term* term) {
      return std::ranges::none_of(rows, [&](const Measurement* row) { return term->amount(*row) > 0; });
    });
    return candidates;
  }

  void fit_network_thread() {
    Rows rows = rows_;
    std::erase_if(rows, [&](const Measurement* row) {
      const bool compresses_there = measurements_.client != ClientFamily::java && row->compression != Compression::none;
      return row->network_cpu <= 0 || compresses_there;
    });
    Terms unknowns = paid_in(rows, terms_);
    std::erase_if(unknowns, [](const Term* term) { return term->part != Part::network; });
    fit(rows, unknowns, &Measurement::network_cpu);
    // A request also costs the task's thread something, which only the totals show.
    std::ranges::copy_if(unknowns, std::back_inserter(settled_),
                         [](const Term* term) { return std::ranges::count(twins, term->cost, &Twins::network) > 0; });
  }

  // While the costs are still the defaults.
  void doubt_units() {
    double measured = 0;
    double usual = 0;
    for (const Measurement* row : rows_) {
      measured += cpu_of(*row, owner_);
      usual += charge(*row, terms_);
    }
    if (measured <= implausible_factor * usual && usual <= implausible_factor * measured) return;
    calibration_.warnings.push_back(
        fmt::format("the {}'s CPU time is {} where the default costs give {}; check the units: bare numbers are "
                    "seconds and bytes",
                    noun_, format_seconds(measured), format_seconds(usual)));
  }

  void fit_totals() {
    Terms unknowns = paid_in(rows_, terms_);
    std::erase_if(unknowns, [&](const Term* term) { return std::ranges::count(settled_, term) > 0; });
    fit(rows_, unknowns, owner_ == CostOwner::broker ? &Measurement::broker_cpu : &Measurement::cpu);
    if (!rows_.empty() && !has_spare_rows_) {
      calibration_.warnings.push_back(fmt::format(
          "the {}'s costs use up every measurement, so they have no intervals and a close fit proves nothing", noun_));
    }
    if (settled_.empty()) return;
    for (const Twins& pair : twins) {  // One is the sum less the other, and as uncertain as both.
      auto& margin = margins_[cost_name(pair.task)];
      const auto other = margins_[cost_name(pair.network)];
      margin = margin && other ? std::optional(std::hypot(*margin, *other)) : std::nullopt;
    }
  }

  void fit(const Rows& rows, const Terms& unknowns, double Measurement::*cpu) {
    if (rows.empty()) return;
    std::vector<Equation> equations;
    for (const Measurement* row : rows) {
      Equation& equation = equations.emplace_back(Equation{.observed = row->*cpu, .known = charge(*row, settled_)});
      for (const Term* term : unknowns) equation.amounts.push_back(term->amount(*row));
    }
    std::vector<double> guesses;
    for (const Term* term : unknowns) guesses.push_back(to_seconds(std::max(defaults_.*term->cost, 1ns)));
    take(solve(equations, guesses), unknowns);
  }

  void take(const Solution& solution, const Terms& unknowns) {
    for (std::size_t index = 0; index < unknowns.size(); ++index) {
      const auto& [value, margin] = solution.unknowns[index];
      const auto cost = unknowns[index]->cost;
      if (from_seconds(value) > largest_cost) {
        throw InputError({measurements_.source},
                         fmt::format("`{}` comes out at {}", cost_name(cost), format_seconds(value)),
                         "check the units: bare numbers are seconds and bytes");
      }
      costs_.*cost = from_seconds(value);
      margins_[cost_name(cost)] = margin;
    }
    for (const auto& tangle : solution.tangles) {
      auto& names = calibration_.inseparable.emplace_back();
      for (const int index : tangle) names.push_back(cost_name(unknowns[index]->cost));
    }
    has_spare_rows_ = solution.scatter.has_value();
  }

  [[nodiscard]] double charge(const Measurement& row, const Terms& charged) const {
    double seconds = 0;
    for (const Term* term : charged) seconds += to_seconds(costs_.*term->cost) * term->amount(row);
    return seconds;
  }

  void list(const Term& term) {
    const std::string name = cost_name(term.cost);
    if (!margins_.contains(name)) {
      if (!term.always_paid || rows_.empty()) return calibration_.unmeasured.push_back(name);
      // Its CPU time is in the measurements all the same, so its default would be paid twice.
      costs_.*term.cost = {};
      calibration_.warnings.push_back(
          fmt::format("nothing counts what `{}` is paid for, so it is 0 and the other costs include it: they hold only "
                      "near the batching that was measured",
                      name));
    }
    FittedCost cost{name, costs_.*term.cost, defaults_.*term.cost};
    if (const auto margin = margins_[name])
      cost.interval = {std::max(cost.value - from_seconds(*margin), Duration{}), cost.value + from_seconds(*margin)};
    calibration_.costs.push_back(std::move(cost));
  }

  void add_residuals() {
    Count missed = 0;
    for (const Measurement& row : measurements_.rows) {
      if (cpu_of(row, owner_) <= 0) continue;
      Residual residual{row.name, owner_, row.held_out, row.records, cpu_of(row, owner_), charge(row, terms_)};
      if (std::abs(residual.error()) > tolerance) ++missed;
      calibration_.residuals.push_back(std::move(residual));
    }
    if (missed == 0) return;
    calibration_.warnings.push_back(fmt::format("the {}'s CPU time is missed by more than {:.0f}% in {}", noun_,
                                                100 * tolerance, counted(missed, "measurement")));
  }

  const Measurements& measurements_;
  CostOwner owner_;
  std::string_view noun_;
  Calibration& calibration_;
  Costs defaults_;
  Costs costs_;
  Rows rows_;  // Those that have a say.
  Terms terms_;
  Terms settled_;                                         // By the network thread's time.
  std::map<std::string, std::optional<double>> margins_;  // Of each cost that has been fitted.
  bool has_spare_rows_ = false;
};

}  // namespace

Calibration fit(const Measurements& measurements) {
  Calibration calibration{
      .client = measurements.client, .source = measurements.source, .warnings = measurements.warnings};
  for (const CostOwner owner : {CostOwner::worker, CostOwner::broker})
    OwnerFit(measurements, owner, calibration).carry_out();
  return calibration;
}

std::string certainty_of(const Calibration& calibration, const FittedCost& cost) {
  if (cost.interval)
    return fmt::format("{} to {}", format_duration(cost.interval->low), format_duration(cost.interval->high));
  for (auto others : calibration.inseparable) {
    if (std::erase(others, cost.name) > 0) return "not told apart from " + join(others, ", ");
  }
  return "no interval";
}

}  // namespace mirrorlab::calibrate
