#include "testbed/plan/estimate/solver.hpp"

#include <Eigen/SparseCore>
#include <limits>

namespace mirrorlab::plan {
namespace {

using Vector = Eigen::VectorXd;
using Matrix = Eigen::SparseMatrix<double>;

// Resources this close to full count as full, so that near twins are settled in one step.
constexpr double full = 0.998;

// The loads' writers have their records in before a mirror can compete for them.
constexpr double writers_precedence = 1000;

Matrix matrix_of(const Demand& demand, std::size_t lanes) {
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(demand.charges.size());
  for (const Charge& charge : demand.charges) entries.emplace_back(charge.resource, charge.lane, charge.seconds);
  Matrix matrix(std::ssize(demand.resources), static_cast<Eigen::Index>(lanes));
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

Vector vector_of(const std::vector<double>& values) { return Vector::Map(values.data(), std::ssize(values)); }

// A consumer gives each partition that is behind as many bytes as the next. A change log is read in order.
Vector paces_of(const Layout& layout) {
  Vector paces(std::ssize(layout.lanes));
  for (int index = 0; index < paces.size(); ++index) {
    const Lane& lane = layout.lanes[index];
    paces[index] = lane.from ? 1 / lane.read.bytes : writers_precedence / lane.written.bytes;
  }
  for (const Task& task : layout.tasks) {
    if (task.mirror != nullptr) continue;
    double bytes = 0;
    for (const int lane : task.lanes) bytes += layout.lanes[lane].traffic.rate * layout.lanes[lane].traffic.size;
    for (const int lane : task.lanes) {
      paces[lane] = bytes > 0 ? layout.lanes[lane].traffic.rate * static_cast<double>(task.lanes.size()) / bytes : 0;
    }
  }
  return paces;
}

}  // namespace

std::vector<double> usage_of(const Demand& demand, const std::vector<double>& rates) {
  std::vector<double> usage(demand.resources.size());
  for (const Charge& charge : demand.charges) usage[charge.resource] += charge.seconds * rates[charge.lane];
  return usage;
}

// Progressive filling: all lanes rise together, and each stops at its load or when something that it uses is full.
State share_out(const Demand& demand, const Layout& layout, const std::vector<double>& offered) {
  const Matrix matrix = matrix_of(demand, offered.size());
  const Vector most = vector_of(offered);
  Vector paces = (most.array() > 0).select(paces_of(layout), 0);
  Vector rates = Vector::Zero(most.size());
  Vector usage = Vector::Zero(matrix.rows());
  State state{.held = std::vector<std::optional<Stage>>(layout.tasks.size())};

  while ((paces.array() > 0).any()) {
    const Vector growth = matrix * paces;
    const double step = (growth.array() > 0)
                            .select((1 - usage.array()) / growth.array(), std::numeric_limits<double>::max() / 1e30)
                            .minCoeff();
    rates = (rates + step * paces).cwiseMin(most);
    paces = (rates.array() < most.array()).select(paces, 0);
    usage = matrix * rates;
    for (const Charge& charge : demand.charges) {
      if (usage[charge.resource] < full || paces[charge.lane] == 0) continue;
      paces[charge.lane] = 0;
      const auto task = layout.lanes[charge.lane].task;
      if (!task) continue;
      state.held[*task] = charge.stage;
      // A full producer blocks the task's one thread, and with it every partition that is behind.
      if (charge.stage == Stage::fetch) continue;
      for (const int lane : layout.tasks[*task].lanes) paces[lane] = 0;
    }
  }
  state.rates.assign(rates.begin(), rates.end());
  return state;
}

}  // namespace mirrorlab::plan
