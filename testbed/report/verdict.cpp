#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/metrics.hpp"
#include "testbed/report/sections.hpp"

namespace mirrorlab::report {
namespace {

constexpr double long_wait = 10;  // Seconds.

// "a, b or c".
std::string listed(std::vector<std::string> words, std::string_view conjunction) {
  if (words.size() < 2) return join(words, "");
  const auto last = words.back();
  words.pop_back();
  return fmt::format("{} {} {}", join(words, ", "), conjunction, last);
}

// What became of one pipeline's records, in sentences. A figure that is missing is never taken for zero.
class Outcome {
 public:
  Outcome(const Result& result, std::string pipeline) : metrics_(result.metrics), pipeline_(std::move(pipeline)) {
    const auto ages = std::ranges::find(result.timeline, pipeline_ + ".rpo", &Series::name);
    if (ages != result.timeline.end() && !ages->values.empty()) final_age_ = ages->values.back();
    tell_records();
    tell_failures();
    tell_pace();
    if (!unknown_.empty()) say(fmt::format("Not measured: {}.", join(unknown_, ", ")), Tone::caution);
  }

  [[nodiscard]] Statement statement() const { return {pipeline_ + ": ", join(sentences_, " "), tone_}; }

 private:
  void tell_records() {
    const auto produced = required("produced");
    if (produced == 0)
      return say("No records were produced, so this run says nothing about their safety.", Tone::caution);

    std::vector<std::string> befell;
    std::vector<std::string> spared;
    const auto sort = [&](const char* metric, const std::string& fate, Tone tone) {
      const auto count = required(metric);
      if (!count) return;
      if (*count == 0) return spared.push_back(lowercase(fate));
      befell.push_back(fmt::format("{} {}", format_count(std::llround(*count)), fate));
      tone_ = std::max(tone_, tone);
    };
    sort("lost", "LOST", Tone::bad);
    sort("duplicated", "duplicated", Tone::caution);
    sort("reordered", "reordered", Tone::caution);
    sort("pending", "still waiting", Tone::bad);

    const auto records = produced ? counted(std::llround(*produced), "record") : "its records";
    if (!befell.empty()) {
      say(fmt::format("Of {}, {}.", records, listed(befell, "and")));
      if (!spared.empty()) say(fmt::format("None {}.", listed(spared, "or")));
    } else if (!spared.empty()) {
      say(fmt::format("Of {}, none {}.", records, listed(spared, "or")));
    }
  }

  void tell_failures() {
    const auto failures = required("failures");
    if (!failures) return;
    if (*failures == 0) return say("It never failed.");
    const auto first = number("first_failure_at");
    const auto when = first ? fmt::format(", {}at {}", *failures > 1 ? "first " : "", format_seconds(*first)) : "";
    say(fmt::format("It FAILED {}{}.", *failures > 1 ? counted(std::llround(*failures), "time") : "once", when),
        Tone::bad);
  }

  void tell_pace() {
    const auto keeps_up = required("keeps_up");
    const auto* bottleneck = find_field(metrics_, pipeline_ + ".bottleneck");
    const auto drained_in = number("drain_time");
    const bool fault_came_late = keeps_up == 0 && drained_in && number("failures") == 0 && bottleneck != nullptr &&
                                 *bottleneck == Value("failure");
    if (keeps_up == 1 && number("pending") > 0 && final_age_ >= long_wait) {
      say(fmt::format("It NEVER CAUGHT UP: at the end, the oldest record had waited {}.", format_seconds(final_age_)),
          Tone::bad);
    } else if (keeps_up == 1) {
      say("It keeps up.");
    } else if (fault_came_late) {
      say(fmt::format("A late fault made its lag grow; it caught up {} after the load ended.",
                      format_seconds(*drained_in)),
          Tone::caution);
    } else if (keeps_up == 0) {
      const auto growth = number("lag_growth").value_or(0);
      const auto by = growth > 0 ? ": lag grows by " + format_metric(pipeline_ + ".lag_growth", growth) : "";
      say(fmt::format("It is FALLING BEHIND{}.", by), Tone::bad);
    }
    if (const auto age = number("rpo_max"); age > 0)
      say(fmt::format("At worst it was {} behind.", format_seconds(*age)));
    if (const auto left = number("time_to_loss"); left && !fault_came_late) {
      const bool has_ring = number("dlog_free_pct").has_value();
      say(*left > 0  ? fmt::format("At this pace, {} uncopied records in {}.",
                                  has_ring ? "the digest log overwrites" : "retention deletes", format_seconds(*left))
          : has_ring ? "The digest log has overflowed."
                     : "Retention has overtaken it.",
          Tone::bad);
    }
  }

  void say(std::string sentence, Tone tone = Tone::good) {
    sentences_.push_back(std::move(sentence));
    tone_ = std::max(tone_, tone);
  }

  [[nodiscard]] std::optional<double> number(const std::string& metric) const {
    const auto* value = find_field(metrics_, pipeline_ + "." + metric);
    if (value == nullptr) return std::nullopt;
    if (const auto* flag = std::get_if<bool>(value)) return *flag ? 1 : 0;
    return number_in(*value);
  }

  std::optional<double> required(const std::string& metric) {
    const auto value = number(metric);
    if (!value) unknown_.push_back(metric);
    return value;
  }

  const Fields& metrics_;
  std::string pipeline_;
  double final_age_ = 0;
  std::vector<std::string> sentences_;
  std::vector<std::string> unknown_;
  Tone tone_ = Tone::good;
};

// With the exact figure where rounding would make two different values read alike.
std::string beside(const std::string& metric, const Value& value, const Value& other) {
  auto text = format_metric(metric, value);
  const auto number = number_in(value);
  if (!number || number == number_in(other) || text != format_metric(metric, other)) return text;
  return fmt::format("{} ({})", text, *number);
}

std::string shortfall(const Verdict& verdict) {
  const auto& [metric, equals, min, max] = verdict.expectation;
  const auto actual = number_in(verdict.actual);
  Value missed = equals.value_or(Value{});
  if (min && actual < min) missed = *min;
  if (max && actual > max) missed = *max;
  const bool occurred = !std::holds_alternative<std::monostate>(verdict.actual);
  return fmt::format("{} {}; wanted {}", metric,
                     occurred ? "is " + beside(metric, verdict.actual, missed) : "has no value",
                     wanted_by(verdict.expectation, verdict.actual));
}

// No pipeline's figures show records that never got into its source.
std::vector<std::string> refused_writes(const Result& result) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : result.metrics) {
    const auto count = name.ends_with(".unwritten") ? std::llround(number_in(value).value_or(0)) : 0;
    if (count == 0) continue;
    lines.push_back(fmt::format("{}: It NEVER TOOK {} of its loads, being down or too slow.",
                                name.substr(0, name.rfind('.')), counted(count, "record")));
  }
  return lines;
}

Statement headline_of(const Result& result, Tone worst) {
  const auto all = std::ssize(result.expectations);
  const auto unmet = std::ranges::count(result.expectations, false, &Verdict::met);
  const auto of_all = counted(all, "expectation");
  if (all == 0) return {"", "NOT JUDGED: the scenario sets no expectations.", Tone::heading};
  if (unmet > 0) return {"", fmt::format("NOT MET: {} of {}.", unmet, of_all), Tone::bad};
  if (worst == Tone::good) return {"", fmt::format("MET: {} of {}.", all, of_all), Tone::good};
  // A scenario can expect a loss, or just not ask about one.
  return {"", fmt::format("MET: {} of {}, but see what happened:", all, of_all), Tone::caution};
}

}  // namespace

std::string wanted_by(const Expectation& expectation, const Value& actual) {
  const auto& [metric, equals, min, max] = expectation;
  std::vector<std::string> wanted;
  if (equals) wanted.push_back(beside(metric, *equals, actual));
  if (min) wanted.push_back("at least " + beside(metric, *min, actual));
  if (max) wanted.push_back("at most " + beside(metric, *max, actual));
  return join(wanted, " and ");
}

Judgement judgement_of(const Result& result) {
  Judgement judgement;
  for (const auto& explanation : result.explanations) {
    judgement.findings.push_back(Outcome(result, explanation.first).statement());
  }
  for (const auto& refusal : refused_writes(result)) judgement.findings.push_back({"", refusal, Tone::bad});
  auto worst = Tone::good;
  for (const Statement& finding : judgement.findings) worst = std::max(worst, finding.tone);
  judgement.headline = headline_of(result, worst);
  for (const auto& verdict : result.expectations) {
    if (!verdict.met) judgement.shortfalls.push_back(shortfall(verdict));
  }
  return judgement;
}

void add_verdict(Page& page, const Result& result) {
  const Judgement judgement = judgement_of(result);
  page.wrapped("", judgement.headline.text, judgement.headline.tone);
  for (const auto& [lead, text, tone] : judgement.findings) page.wrapped(lead, text, tone);
  if (!judgement.shortfalls.empty()) page.heading("Expectations not met");
  for (const auto& line : judgement.shortfalls) page.wrapped("  ", line);
}

}  // namespace mirrorlab::report
