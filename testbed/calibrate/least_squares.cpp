#include "testbed/calibrate/least_squares.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <utility>

namespace mirrorlab::calibrate {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

// Keeps the normal equations of unit columns solvable when some columns are alike.
constexpr double ridge = 1e-11;
// How many times the other columns may inflate an unknown's variance: before it is suspect, and before it has no value.
constexpr double suspect_inflation = 25;
constexpr double hopeless_inflation = 1e6;
constexpr int reweightings = 4;

// Column by column, here and with lazyProduct below: Eigen's blocked kernels take long to compile, for a dozen
// unknowns.
Vector inverse_diagonal(const Matrix& gram) {
  const Eigen::LDLT<Matrix> factors(gram);
  Vector diagonal(gram.cols());
  for (Index column = 0; column < gram.cols(); ++column) {
    const Vector unit = Vector::Unit(gram.cols(), column);
    const Vector solved = factors.solve(unit);
    diagonal(column) = solved(column);
  }
  return diagonal;
}

// The best values if those that are not free stay at zero.
Vector solve_free(Matrix gram, Vector target, const std::vector<bool>& is_free) {
  for (Index column = 0; column < target.size(); ++column) {
    if (is_free[column]) continue;
    gram.row(column).setZero();
    gram.col(column).setZero();
    gram(column, column) = 1;
    target(column) = 0;
  }
  return Eigen::LDLT<Matrix>(gram).solve(target);
}

// Goes from `values` towards the best of the free unknowns, and pins at zero each one that gets there first.
void descend(const Matrix& gram, const Vector& target, std::vector<bool>& is_free, Vector& values) {
  while (true) {
    const Vector best = solve_free(gram, target, is_free);
    std::optional<Index> blocker;
    double step = 1;
    for (Index column = 0; column < best.size(); ++column) {
      if (!is_free[column] || best(column) >= 0) continue;
      if (const double reach = values(column) / (values(column) - best(column)); reach <= step) {
        step = reach;
        blocker = column;
      }
    }
    values = (values + step * (best - values)).cwiseMax(0);
    if (!blocker) return;
    values(*blocker) = 0;
    is_free[*blocker] = false;
  }
}

// Lawson and Hanson's active-set method.
Vector non_negative(const Matrix& gram, const Vector& target) {
  Vector values = Vector::Zero(target.size());
  std::vector<bool> is_free(target.size());
  for (Index round = 0; round < 10 * target.size(); ++round) {
    Vector slope = target - gram * values;
    for (Index column = 0; column < slope.size(); ++column) slope(column) = is_free[column] ? 0 : slope(column);
    Index steepest = 0;
    if (slope.maxCoeff(&steepest) <= ridge * target.cwiseAbs().maxCoeff()) break;
    is_free[steepest] = true;
    descend(gram, target, is_free, values);
  }
  return values;
}

struct Fit {
  Vector values;
  Matrix gram;  // Of the weighted columns at unit length, so each entry says how alike two of them are.
  Vector inflation;
  std::optional<Vector> margins;
  std::optional<double> scatter;
};

// Errors count relative to the prediction. Relative to the observation, low outliers would pull every value down.
Fit fit_columns(const Matrix& amounts, const Vector& observed, const Vector& known) {
  Fit fit;
  Vector scale = observed;
  Vector lengths;
  Vector errors;
  for (int pass = 0; pass < reweightings; ++pass) {
    Matrix weighted = scale.cwiseInverse().asDiagonal() * amounts;
    lengths = weighted.colwise().norm();
    weighted.array().rowwise() /= lengths.transpose().array();
    fit.gram = weighted.transpose().lazyProduct(weighted);
    fit.gram.diagonal().array() += ridge;
    const Vector wanted = (observed - known).cwiseQuotient(scale);
    fit.values = non_negative(fit.gram, weighted.transpose() * wanted).cwiseQuotient(lengths);
    const Vector predicted = amounts * fit.values + known;
    errors = (observed - predicted).cwiseQuotient(scale);
    scale = predicted.cwiseMax(observed / 10);
  }
  fit.inflation = inverse_diagonal(fit.gram);
  const auto spare = static_cast<double>(amounts.rows() - amounts.cols());
  if (spare < 1) return fit;
  fit.scatter = errors.norm() / std::sqrt(spare);
  const double student = boost::math::quantile(boost::math::students_t(spare), 0.975);
  fit.margins = student * *fit.scatter * fit.inflation.cwiseSqrt().cwiseQuotient(lengths);
  return fit;
}

// The two columns that are most alike, of those whose likeness to others leaves one of them without a value.
std::optional<std::pair<Index, Index>> tangled_pair(const Fit& fit) {
  const bool hopeless = fit.inflation.maxCoeff() > hopeless_inflation;
  const auto is_suspect = [&](Index column) {
    return fit.inflation(column) > (hopeless ? hopeless_inflation / 100 : suspect_inflation);
  };
  std::optional<std::pair<Index, Index>> pair;
  for (Index one = 0; one < fit.values.size(); ++one) {
    if (!is_suspect(one) || (!hopeless && fit.margins && (*fit.margins)(one) < fit.values(one))) continue;
    for (Index other = 0; other < fit.values.size(); ++other) {
      if (other == one || !is_suspect(other)) continue;
      if (!pair || fit.gram(one, other) > fit.gram(pair->first, pair->second)) pair = {one, other};
    }
  }
  return pair;
}

using Groups = std::vector<std::vector<int>>;

// A group's column is what its members' guesses come to, so its value is a factor on those guesses.
Fit fit_groups(const std::vector<Equation>& equations, const std::vector<double>& guesses, const Groups& groups) {
  Matrix amounts = Matrix::Zero(std::ssize(equations), std::ssize(groups));
  Vector observed(amounts.rows());
  Vector known(amounts.rows());
  for (Index row = 0; row < amounts.rows(); ++row) {
    observed(row) = equations[row].observed;
    known(row) = equations[row].known;
    for (Index column = 0; column < amounts.cols(); ++column) {
      for (const int member : groups[column]) amounts(row, column) += equations[row].amounts[member] * guesses[member];
    }
  }
  return fit_columns(amounts, observed, known);
}

}  // namespace

Solution solve(const std::vector<Equation>& equations, const std::vector<double>& guesses) {
  Groups groups;
  for (int unknown = 0; unknown < std::ssize(guesses); ++unknown) groups.push_back({unknown});
  Fit fit = fit_groups(equations, guesses, groups);
  while (const auto pair = tangled_pair(fit)) {
    const auto [kept, merged] = std::minmax(pair->first, pair->second);
    groups[kept].insert(groups[kept].end(), groups[merged].begin(), groups[merged].end());
    std::ranges::sort(groups[kept]);
    groups.erase(groups.begin() + merged);
    fit = fit_groups(equations, guesses, groups);
  }

  Solution solution{.unknowns = std::vector<Unknown>(guesses.size()), .scatter = fit.scatter};
  for (Index column = 0; column < std::ssize(groups); ++column) {
    const auto& group = groups[column];
    for (const int member : group) solution.unknowns[member].value = fit.values(column) * guesses[member];
    if (group.size() > 1) {
      solution.tangles.push_back(group);
    } else if (fit.margins) {
      solution.unknowns[group.front()].margin = (*fit.margins)(column)*guesses[group.front()];
    }
  }
  return solution;
}

}  // namespace mirrorlab::calibrate
