#include "testbed/budget/budget.hpp"

#include <algorithm>
#include <mutex>

#include "testbed/budget/remedy.hpp"
#include "testbed/budget/search.hpp"

namespace mirrorlab::budget {
namespace {

Rules rules_of(const settings::ProducerConfig& producer) {
  Rules rules{static_cast<double>(producer.retries) * static_cast<double>(producer.connection.retry_backoff / 1ms) /
              1000};
  if (producer.delivery_timeout < forever) rules.delivery_timeout = to_seconds(producer.delivery_timeout);
  return rules;
}

Survival survival_of(const Subject& subject, const std::vector<Take>& takes, const Longest& longest) {
  Survival survival{takes.front().outage, longest.survived, longest.beyond};
  if (longest.beyond && takes.front().ending != takes.back().ending) survival.ending = takes[longest.decided_by].ending;
  survival.risks = risks_allowed_by(subject.producer());
  for (const Trial& trial : longest.survivals) {
    if (trial.duplicated > 0) survival.risks.duplicates = Risk::seen;
    if (trial.reordered > 0) survival.risks.reordering = Risk::seen;
    if (trial.lost > 0) survival.risks.loss = Risk::seen;
    survival.stalls = survival.stalls || trial.stalled;
  }
  return survival;
}

}  // namespace

Risks risks_allowed_by(const settings::ProducerConfig& producer) {
  const auto possible_if = [](bool allowed) { return allowed ? Risk::possible : Risk::ruled_out; };
  const bool java = producer.client.is_java();
  // librdkafka resends after NOT_LEADER even with no retries, and builds a request ahead even with one in flight.
  const bool resends = !producer.idempotent && producer.acks != settings::Acks::none && (producer.retries > 0 || !java);
  const bool can_overtake = resends && (producer.connection.max_in_flight > 1 || !java);
  // With acks=0, what is held up on an old connection can arrive after what a new one carries.
  return {.duplicates = possible_if(resends),
          .reordering = possible_if(can_overtake || producer.acks == settings::Acks::none),
          .loss = possible_if(producer.acks != settings::Acks::all)};
}

bool Answer::met() const {
  if (question.survive && !keeps_up) return false;
  return std::ranges::none_of(survivals, [this](const Survival& survival) { return falls_short(survival); });
}

Answer find_budget(const Subject& subject, Question question, const Progress& progress) {
  ensure(question.seeds > 0 && question.limit > Duration{}, "a search has seeds and a limit");
  question.limit = std::max(question.limit, question.survive.value_or(Duration{}));
  Crew crew;
  Answer answer{.question = question, .rules = rules_of(subject.producer()), .warnings = subject.warnings};
  if (const auto overload = try_calm(crew.first(), subject)) {
    answer.keeps_up = false;
    answer.warnings.push_back(*overload);
  }

  std::vector<std::vector<Take>> kinds;
  for (const Outage outage : all_outages) {
    if (auto takes = takes_of(subject, outage, question.seeds); !takes.empty()) kinds.push_back(std::move(takes));
  }
  std::mutex reporting;
  const auto report = [&](std::size_t step) {
    const std::scoped_lock lock(reporting);
    if (progress) progress(static_cast<double>(step) / static_cast<double>(kinds.size() + 1));
  };
  answer.survivals.resize(kinds.size());
  crew.share(kinds.size(), [&](Runner& runner, std::size_t kind) {
    const auto& takes = kinds[kind];
    const auto attempt = [&](std::size_t take, Duration length) {
      report(kind);
      return try_outage(runner, subject, takes[take], length);
    };
    Survival& survival = answer.survivals[kind];
    survival = survival_of(subject, takes, find_longest(takes.size(), question.limit, question.survive, attempt));
    if (!survival.stalls || !question.survive) return;
    for (std::size_t take = 0; take < takes.size() && !survival.stalls_at_goal; ++take) {
      survival.stalls_at_goal = attempt(take, *question.survive).stalled;
    }
  });
  if (!answer.met() && answer.keeps_up) {
    report(kinds.size());
    answer.remedy = find_remedy(crew, subject, question.survive.value_or(Duration{}), question.seeds);
  }
  return answer;
}

}  // namespace mirrorlab::budget
