#include "experiment/result.hpp"

#include <algorithm>
#include <cmath>

namespace mirrorlab {
namespace {

// "dr.topics[orders].lost" is the field `lost` of the row of `orders` in the table "dr.topics".
const Value* find_in_row(const Result& result, std::string_view path) {
  const auto open = path.find('[');
  const auto close = path.rfind("].");
  if (open == std::string_view::npos || close == std::string_view::npos || close < open) return nullptr;
  const auto table = std::ranges::find(result.tables, path.substr(0, open), &Table::name);
  if (table == result.tables.end()) return nullptr;
  const Value topic{std::string(path.substr(open + 1, close - open - 1))};
  for (const auto& row : table->rows) {
    const auto* name = find_field(row, "topic");
    if (name != nullptr && *name == topic) return find_field(row, path.substr(close + 2));
  }
  return nullptr;
}

// A bound read from "300 ms" and a result summed from nanoseconds may differ in their last bits.
bool at_most(double left, double right) { return left <= right + 1e-13 * std::abs(right); }

bool same(const Value& actual, const Value& expected) {
  const auto left = number_in(actual);
  const auto right = number_in(expected);
  return left && right ? at_most(*left, *right) && at_most(*right, *left) : actual == expected;
}

bool meets(const Value& actual, const Expectation& expectation) {
  if (expectation.equals && !same(actual, *expectation.equals)) return false;
  const auto number = number_in(actual);
  if (expectation.min && !(number && at_most(*expectation.min, *number))) return false;
  return !expectation.max || (number && at_most(*number, *expectation.max));
}

}  // namespace

std::optional<double> number_in(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&value); real != nullptr && std::isfinite(*real)) return *real;
  return std::nullopt;
}

const Value* find_field(const Fields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Fields::value_type::first);
  return found == fields.end() ? nullptr : &found->second;
}

bool Result::passed() const { return std::ranges::all_of(expectations, &Verdict::met); }

std::vector<Verdict> judge(const std::vector<Expectation>& expectations, const Result& result) {
  std::vector<Verdict> verdicts;
  for (const auto& expectation : expectations) {
    auto& verdict = verdicts.emplace_back();
    verdict.expectation = expectation;
    const auto* actual = find_field(result.metrics, expectation.metric);
    if (actual == nullptr) actual = find_in_row(result, expectation.metric);
    if (actual == nullptr) continue;  // What was never measured meets nothing, not even `null`.
    if (!std::holds_alternative<double>(*actual) || number_in(*actual)) verdict.actual = *actual;
    verdict.met = meets(verdict.actual, expectation);
  }
  return verdicts;
}

}  // namespace mirrorlab
