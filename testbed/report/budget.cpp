#include "testbed/report/budget.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "testbed/report/page.hpp"

namespace mirrorlab::report {
namespace {

using budget::Answer;
using budget::Risk;
using budget::Risks;
using budget::Subject;
using budget::Survival;

constexpr std::string_view outage_row = "  {:<32}{:<17}{:<18}{:<19}{}";
constexpr std::string_view risk_row = "  {:<32}{:<17}{:<18}{}";

// Kafka spells "no limit" as 2^31-1, of retries or of milliseconds.
constexpr double endless_seconds = 2e6;

std::string label_of(budget::Outage outage) {
  constexpr std::array<std::string_view, budget::all_outages.size()> meanings{
      "stale metadata", "dead leader", "silent leader", "few replicas", "cut link"};
  return fmt::format("{} ({})", name_of(outage), meanings.at(static_cast<std::size_t>(outage)));
}

std::string length_of(const Survival& survival) {
  if (!survival.beyond) return "at least " + format_duration(survival.length);
  return survival.length > Duration{} ? fmt::format("{:g} s", to_seconds(survival.length)) : "none";
}

// A rule that is out by less than the search can resolve is not worth a flag.
bool overpromises(std::optional<double> rule, const Survival& survival) {
  return rule && survival.beyond && *rule > to_seconds(survival.length) * 1.02 + 0.02;
}

std::string promise_of(std::optional<double> rule, const Survival& survival) {
  if (!rule) return "-";
  return (*rule >= endless_seconds ? "no end" : format_seconds(*rule)) + (overpromises(rule, survival) ? " !" : "");
}

Risk worst(const Answer& answer, Risk Risks::*harm) {
  Risk risk = Risk::ruled_out;
  for (const auto& survival : answer.survivals) risk = std::max(risk, survival.risks.*harm);
  return risk;
}

// Names the ending if that, and not the outage's length, is what cannot be survived.
std::optional<std::string> fatal_ending(const Survival& survival) {
  if (survival.length > Duration{} || survival.ending != budget::Ending::replaced) return std::nullopt;
  return fmt::format("if a leader stays {}, however fast the failover",
                     survival.outage == budget::Outage::broker_freeze ? "silent" : "dead");
}

std::string weakest_point(const Answer& answer) {
  const Survival& weakest = *std::ranges::min_element(answer.survivals, {}, &Survival::length);
  const auto stalled = std::ranges::find_if(answer.survivals, &Survival::stalls);
  if (stalled != answer.survivals.end()) {
    auto text = fmt::format("can hang after a {}: nothing fails, but records still wait ten minutes later.",
                            name_of(stalled->outage));
    if (!weakest.beyond) return text;
    return fmt::format("{} It can also fail in a {} of over {:g} s.", text, name_of(weakest.outage),
                       to_seconds(weakest.length));
  }
  if (!weakest.beyond) return fmt::format("outlasts every kind of outage for {}.", length_of(weakest));
  if (const auto ending = fatal_ending(weakest)) return fmt::format("can fail {}.", *ending);
  if (weakest.length == Duration{}) return fmt::format("can fail in the briefest {}.", name_of(weakest.outage));
  return fmt::format("outlasts every kind of outage for {}; {} is the first to end it.", length_of(weakest),
                     name_of(weakest.outage));
}

void add_verdict(Page& page, const Subject& subject, const Answer& answer) {
  const bool loses = worst(answer, &Risks::loss) != Risk::ruled_out;
  const bool sound = answer.met() && answer.keeps_up && std::ranges::none_of(answer.survivals, &Survival::stalls);
  std::string text = fmt::format(
      "{} on {} {}", subject.name, subject.producer().client.name(),
      answer.keeps_up
          ? weakest_point(answer)
          : "cannot carry this load even with no outage. The times below hold only before a backlog has built up.");
  if (const auto goal = answer.question.survive) {
    text = fmt::format("{} {}: {}", format_duration(*goal), answer.met() ? "MET" : "NOT MET", text);
  }
  const Tone if_met = answer.question.survive && !loses ? Tone::good : Tone::heading;
  page.wrapped("", text, sound ? if_met : Tone::bad);
  if (!loses) return;
  page.wrapped("NOT SAFE: ",
               subject.producer().acks == settings::Acks::all
                   ? "records were lost in an outage, with no error."
                   : "it can lose records with no error, since it does not wait for followers. Set acks=all.",
               Tone::bad);
}

void add_outages(Page& page, const Answer& answer) {
  page.gap();
  page.unwrapped(fmt::format(risk_row, "", "", "", "Promised by the rule on"), Tone::heading);
  page.unwrapped(fmt::format(outage_row, "Outage", "Survives", "Then runs out", "retries x backoff", "timeout"),
                 Tone::heading);
  const auto& [product, timeout] = answer.rules;
  bool flagged = false;
  for (const auto& survival : answer.survivals) {
    const bool misleads = overpromises(product, survival) || overpromises(timeout, survival);
    flagged = flagged || misleads;
    page.unwrapped(fmt::format(outage_row, label_of(survival.outage), survival.stalls ? "HANGS" : length_of(survival),
                               survival.beyond ? survival.beyond->cause : "-", promise_of(product, survival),
                               promise_of(timeout, survival)),
                   answer.falls_short(survival) || survival.stalls ? Tone::bad : Tone::plain);
    if (const auto ending = fatal_ending(survival)) page.wrapped("    ", *ending, Tone::caution);
  }
  if (flagged) page.wrapped("  ! ", "This rule of thumb promises more than is survived.", Tone::caution);
}

void add_risks(Page& page, const Answer& answer) {
  const auto word = [](Risk risk) { return std::array{"no", "possible", "YES"}.at(static_cast<std::size_t>(risk)); };
  page.gap();
  if (std::max({worst(answer, &Risks::duplicates), worst(answer, &Risks::reordering), worst(answer, &Risks::loss)}) ==
      Risk::ruled_out) {
    return page.wrapped("", "An outage that is survived duplicates, reorders and loses nothing.");
  }
  page.unwrapped(fmt::format(risk_row, "Even when survived", "Duplicates", "Reorders", "Loses"), Tone::heading);
  for (const auto& survival : answer.survivals) {
    const auto& [duplicates, reordering, loss] = survival.risks;
    page.unwrapped(fmt::format(risk_row, label_of(survival.outage), word(duplicates), word(reordering), word(loss)),
                   loss == Risk::seen ? Tone::bad : Tone::plain);
  }
  page.wrapped("  ", "YES: seen in simulation. Possible: the settings allow it, but no trial showed it.");
}

void add_errors(Page& page, const Answer& answer) {
  Page::Rows rows;
  for (const auto& survival : answer.survivals) {
    std::string text = survival.beyond ? survival.beyond->error : "";
    if (survival.ending) {
      text += survival.ending == budget::Ending::replaced ? " (when another broker takes over)"
                                                          : " (when the same broker comes back)";
    }
    if (!text.empty()) rows.emplace_back(name_of(survival.outage), text);
  }
  if (rows.empty()) return;
  page.heading("What a longer outage ends in");
  page.definitions(rows);
}

void add_remedy(Page& page, const Answer& answer) {
  const auto goal = format_duration(answer.question.survive.value_or(Duration{}));
  if (!answer.keeps_up) {
    page.heading("It must carry the load first: `mirrorlab run` explains what holds a pipeline back.");
    return;
  }
  if (answer.remedy.empty()) {
    page.heading(fmt::format("No change to the retries, the timeout or the buffer makes it survive {}.", goal));
    return;
  }
  page.heading(fmt::format("The smallest change that survives {}, confirmed by simulation", goal));
  for (const auto& change : answer.remedy) {
    if (change.in_file) {
      page.unwrapped(change.replaces ? "  # in place of " + change.replaces->text() : "  # add to " + change.place);
    }
    page.unwrapped(change.in_file ? "  " + change.line : fmt::format("  --set {}={}", change.key, change.value),
                   Tone::good);
  }
}

void add_notes(Page& page, const Subject& subject, const Answer& answer) {
  page.gap();
  for (const auto& survival : answer.survivals) {
    if (!survival.stalls) continue;
    page.wrapped(
        "",
        fmt::format("After a {} it did not fail, but had not caught up ten minutes later.", name_of(survival.outage)),
        Tone::caution);
  }
  if (answer.survivals.size() < budget::all_outages.size()) {
    page.wrapped("", "under_min_isr is left out, since the partition has only one replica.");
  }
  if (std::ranges::any_of(answer.survivals, [](const Survival& survival) { return !survival.beyond; })) {
    page.wrapped("",
                 "\"At least\" is where the search stopped (--limit). While the producer waits, the source's "
                 "retention decides whether records are lost.");
  }
  if (subject.mirror() != nullptr && subject.mirror()->config.core.skip_failed_records) {
    page.wrapped("",
                 "With errors.tolerance=all, a longer outage does not end the task: it loses records instead. So can a "
                 "shorter one, if the task is stopped meanwhile, as after a worker's session.timeout.ms of silence.",
                 Tone::caution);
  }
  page.wrapped("", fmt::format("Simulated with {}; the worst of {}.", subject.surroundings,
                               counted(answer.question.seeds, "seed")));
}

}  // namespace

std::string budget_summary(const Subject& subject, const Answer& answer, Style style) {
  Page page(style);
  add_verdict(page, subject, answer);
  add_outages(page, answer);
  add_risks(page, answer);
  add_errors(page, answer);
  if (!answer.met()) add_remedy(page, answer);
  add_notes(page, subject, answer);
  return page.text();
}

}  // namespace mirrorlab::report
