#include "testbed/budget/remedy.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <map>

#include "settings/catalogue/java.hpp"
#include "settings/catalogue/librdkafka.hpp"
#include "settings/formats/placement.hpp"

namespace mirrorlab::budget {
namespace {

using settings::Key;
using Settings = std::vector<std::pair<const Key*, std::string>>;

constexpr std::int64_t int_max = std::numeric_limits<std::int32_t>::max();
constexpr const char* stall = "stall";
constexpr Duration usual_request_timeout = 30s;

// Of 1, 2, 3, 5, 10, 15, 20, 30, 50 and so on.
std::int64_t round_above(std::int64_t value) {
  for (std::int64_t scale = 1;; scale *= 10) {
    for (const int tenths : {10, 15, 20, 30, 50}) {
      if (scale * tenths / 10 > value) return scale * tenths / 10;
    }
  }
}

// The key that enlarges one budget.
struct Lever {
  const Key* key = nullptr;
  std::int64_t value = 0;  // Every value up to this one is too small.
  std::int64_t most = int_max;
};

Bytes largest_record(const Scenario& scenario) {
  Bytes largest = 1;
  for (const auto& load : scenario.loads) largest = std::max(largest, load.record_size);
  return largest;
}

std::optional<Lever> lever_for(const Subject& subject, const std::string& cause, Duration goal) {
  const auto& producer = subject.producer();
  const auto& java = settings::java_producer_keys();
  const auto& other = settings::librdkafka_producer_keys();
  const bool is_java = producer.client.is_java();
  if (cause == "retries") return Lever{is_java ? &java.retries : &other.retries, producer.retries};
  if (cause == stall) {
    // Only this timeout frees a request that a silent leader holds, so it is the one key that is lowered.
    if (!is_java || producer.connection.request_timeout <= usual_request_timeout) return std::nullopt;
    return Lever{&java.request_timeout, usual_request_timeout / 1ms - 1, usual_request_timeout / 1ms};
  }

  // A timeout far beyond the outage that still runs out is not what is wrong.
  const std::int64_t most_millis = std::min(int_max, (10 * goal + 30min) / 1ms);
  if (cause == "delivery_timeout") {
    const bool expires_by_request = is_java && !java.delivery_timeout.life.contains(producer.client.version);
    const Duration timeout = expires_by_request ? producer.connection.request_timeout : producer.delivery_timeout;
    const Key& java_key = expires_by_request ? java.request_timeout : java.delivery_timeout;
    return Lever{is_java ? &java_key : &other.delivery_timeout, std::max(timeout, goal) / 1ms, most_millis};
  }
  if (cause != "buffer") return std::nullopt;
  // The source keeps its records while a Java sender waits, and waiting takes no memory.
  if (is_java) return Lever{&java.max_block, producer.max_block / 1ms, most_millis};
  if (producer.buffer_records <= producer.buffer_memory / largest_record(subject.scenario)) {
    return Lever{&other.buffer_records, producer.buffer_records};
  }
  return Lever{&other.buffer_kibibytes, producer.buffer_memory / KiB};
}

// What can keep records in order once there are retries, the best first.
std::vector<Settings> guards_for(const settings::Client& client) {
  const auto& java = settings::java_producer_keys();
  const auto& other = settings::librdkafka_producer_keys();
  const Key* idempotence = client.is_java() ? &java.idempotence : &other.idempotence;
  const Key* in_flight = client.is_java() ? &java.max_in_flight : &other.max_in_flight;
  return {{}, {{idempotence, "true"}}, {{in_flight, "1"}}};
}

Change change_of(const Subject& subject, const Key& key, const std::string& value) {
  Change change{.key = key.name, .value = value, .in_file = subject.file.has_value()};
  const auto& origins = subject.producer().origins;
  if (const auto origin = origins.find(key.name); origin != origins.end()) {
    const auto& written = origin->second.key;
    if (!key.alias.empty() && written.ends_with(key.alias) && !written.ends_with(key.name)) change.key = key.alias;
    change.replaces = origin->second.where;
    // A key in the scenario itself beats the file.
    change.in_file =
        std::ranges::any_of(subject.paths, [&](const auto& path) { return origin->second.where.file.ends_with(path); });
  }
  if (!change.in_file) {
    change.key = subject.path_of("producer." + change.key);
    return change;
  }
  settings::Placement placement{.key = change.key};
  if (const auto* mirror = subject.mirror())
    placement = settings::placement_of(mirror->config, settings::MirrorPart::producer, change.key);
  change.key = placement.key;
  change.line = placement.syntax == settings::Syntax::properties ? change.key + "=" + value : placement.line(value);
  change.place = placement.place().empty() ? subject.paths.back() : placement.place();
  return change;
}

struct Candidate {
  std::vector<Change> changes;
  Subject subject;
};

// Makes the changes just as the user is told to. Empty if the client would then not start.
std::optional<Candidate> changed(const Subject& subject, const Settings& settings) {
  Candidate candidate{.subject = subject};
  auto& source = candidate.subject.source;
  for (const auto& [key, value] : settings) {
    const Change& change = candidate.changes.emplace_back(change_of(subject, *key, value));
    if (change.in_file && subject.mirror() != nullptr && settings::connector_syntax(subject.mirror()->config)) {
      // A line cannot be appended to JSON or YAML. The pipeline's own map reaches the same producer.
      source.overrides.push_back(subject.path_of("producer." + key->name + "=" + value));
    } else if (change.in_file) {
      source.files[subject.file.value_or("")] += "\n\n" + change.key + "=" + value + "\n";
    } else {
      source.overrides.push_back(change.key + "=" + value);
    }
  }
  try {
    candidate.subject.scenario = read_scenario(source);
  } catch (const InputError&) {
    return std::nullopt;
  }
  return candidate;
}

class Fitter {
 public:
  Fitter(Crew& crew, const Subject& subject, Duration goal, int seeds) : crew_(crew), subject_(subject), goal_(goal) {
    for (const Outage outage : all_outages) {
      for (const Take& take : takes_of(subject, outage, seeds)) takes_.push_back(take);
    }
  }

  // Raises whichever budget runs out, one round value at a time, then drops each key that the others made needless.
  std::vector<Change> fit() {
    Levers levers;
    auto candidate = guarded(levers);
    while (candidate) {
      const auto failure = first_failure(candidate->subject);
      if (!failure) return pruned(levers, std::move(*candidate)).changes;
      auto lever = lever_for(candidate->subject, failure->cause, goal_);
      if (!lever || lever->value >= lever->most) break;
      lever->value = std::min(round_above(lever->value), lever->most);
      // A mirror may set a key by another spelling that wins; the same change again would get no further.
      Lever& kept = levers[lever->key->name];
      if (kept.value >= lever->value) break;
      kept = *lever;
      candidate = guarded(levers);
    }
    return {};
  }

 private:
  using Levers = std::map<std::string, Lever>;

  [[nodiscard]] std::optional<Candidate> guarded(const Levers& levers) const {
    const Risks before = risks_allowed_by(subject_.producer());
    for (const auto& guard : guards_for(subject_.producer().client)) {
      Settings settings;
      for (const auto& [name, lever] : levers) settings.emplace_back(lever.key, std::to_string(lever.value));
      settings.insert(settings.end(), guard.begin(), guard.end());
      auto candidate = changed(subject_, settings);
      if (candidate && risks_allowed_by(candidate->subject.producer()).reordering <= before.reordering)
        return candidate;
    }
    return std::nullopt;
  }

  Candidate pruned(Levers levers, Candidate best) {
    for (const auto& [name, lever] : Levers(levers)) {
      Levers fewer = levers;
      fewer.erase(name);
      auto candidate = guarded(fewer);
      if (fewer.empty() || !candidate || first_failure(candidate->subject)) continue;
      levers = std::move(fewer);
      best = std::move(*candidate);
    }
    return best;
  }

  // That of the earliest take that fails, whichever thread gets there first. That take is tried first next time.
  std::optional<GivingUp> first_failure(const Subject& subject) {
    std::vector<std::optional<GivingUp>> failures(takes_.size());
    std::atomic<std::size_t> known_to_fail = takes_.size();
    crew_.share(takes_.size(), [&](Runner& runner, std::size_t index) {
      if (index > known_to_fail) return;
      const Trial trial = try_outage(runner, subject, takes_[index], goal_);
      failures[index] = trial.stalled ? GivingUp{.cause = stall} : trial.failure;
      if (failures[index]) known_to_fail = index;
    });
    const auto first = std::ranges::find_if(failures, [](const auto& failure) { return failure.has_value(); });
    if (first == failures.end()) return std::nullopt;
    const auto take = takes_.begin() + (first - failures.begin());
    std::rotate(takes_.begin(), take, take + 1);
    return *first;
  }

  Crew& crew_;
  const Subject& subject_;
  Duration goal_;
  std::vector<Take> takes_;
};

}  // namespace

std::vector<Change> find_remedy(Crew& crew, const Subject& subject, Duration goal, int seeds) {
  return Fitter(crew, subject, goal, seeds).fit();
}

}  // namespace mirrorlab::budget
