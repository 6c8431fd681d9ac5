#include "settings/formats/pods.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cmath>
#include <map>

#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

using Units = std::map<std::string, double>;

constexpr int default_replicas = 3;
constexpr double strimzi_heap_share = 0.75;
constexpr double java_heap_share = 0.25;

const Units& kubernetes_units() {
  static const Units units{{"", 1},     {"m", 1e-3}, {"k", 1e3},  {"M", 1e6},  {"G", 1e9},
                           {"T", 1e12}, {"Ki", KiB}, {"Mi", MiB}, {"Gi", GiB}, {"Ti", 1024.0 * GiB}};
  return units;
}

struct Amount {
  double least;
  double most;
  const char* example;
  const char* scenario_key;
};

double amount_in(const Entry& entry, const Units& units, const Amount& wanted) {
  if (has_placeholder(entry.value)) {
    throw InputError(entry.where, fmt::format("{} holds a placeholder, and the simulation needs its value", entry.key),
                     fmt::format("give the pipeline `{}`, in the scenario or with --set", wanted.scenario_key));
  }
  static const RE2 quantity(R"(\s*([0-9]*\.?[0-9]+(?:[eE][0-9]{1,2})?)([A-Za-z]*)\s*)");
  double number = 0;
  std::string unit;
  if (RE2::FullMatch(entry.value, quantity, &number, &unit) && units.contains(unit)) {
    const double amount = number * units.at(unit);
    if (amount >= wanted.least && amount <= wanted.most) return amount;
  }
  throw InputError(entry.where, fmt::format("{} is not an amount that a worker can run on", shown_entry(entry)),
                   fmt::format("write it as in {}", wanted.example));
}

}  // namespace

int replicas_of(const Pods& pods) {
  if (!pods.replicas) return default_replicas;
  if (pods.replicas->value == "0") {
    throw InputError(pods.replicas->where, "with replicas=0 no worker runs, so nothing is copied",
                     "set it to 1 or more");
  }
  const double count = amount_in(*pods.replicas, {{"", 1}}, {1, 1000, "3, up to 1000", "workers"});
  if (count == std::floor(count)) return static_cast<int>(count);
  throw InputError(pods.replicas->where, "replicas is not a whole number", "write it as in 3");
}

std::optional<double> cores_of(const Pods& pods) {
  if (!pods.cpu_limit) return std::nullopt;
  return amount_in(*pods.cpu_limit, kubernetes_units(), {1e-3, 4096, "2 or 1500m", "host.cores"});
}

std::optional<Bytes> memory_of(const Pods& pods) {
  if (!pods.memory_limit) return std::nullopt;
  return std::llround(amount_in(*pods.memory_limit, kubernetes_units(),
                                {MiB, 1e15, "2Gi or 512Mi; to Kubernetes, m is a thousandth", "host.memory"}));
}

std::optional<Bytes> heap_of(const Pods& pods, std::optional<Bytes> memory) {
  if (pods.max_heap) {
    static const Units java_units{{"", 1}, {"m", MiB}, {"M", MiB}, {"g", GiB}, {"G", GiB}};
    return std::llround(amount_in(*pods.max_heap, java_units, {MiB, 1e15, "2g or 512m", "host.heap"}));
  }
  if (!memory) return std::nullopt;
  // Strimzi's start script sizes the heap only if memory is asked for and no heap option at all is given.
  double share =
      (pods.memory_limit || pods.memory_request) && !pods.initial_heap ? strimzi_heap_share : java_heap_share;
  if (pods.heap_percentage) share = amount_in(*pods.heap_percentage, {{"", 0.01}}, {0.01, 1, "70", "host.heap"});
  return std::llround(share * static_cast<double>(*memory));
}

}  // namespace mirrorlab::settings
