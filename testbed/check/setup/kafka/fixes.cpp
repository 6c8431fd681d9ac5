#include "testbed/check/setup/kafka/fixes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "settings/catalogue/broker.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/catalogue/librdkafka.hpp"
#include "settings/catalogue/validity.hpp"
#include "settings/mirror/parts.hpp"
#include "settings/secrets.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::check {
namespace {

using settings::Catalogue;
using settings::MirrorPart;

// At the default back-off, fewer are spent before a dead broker is noticed.
constexpr double enough_retries = 100;
constexpr double most_idempotent_in_flight = 5;

// A line that does nothing.
struct Slip {
  const settings::Remark& remark;
  const Line& line;
  const Mirror* mirror;
};

// Where it would work.
struct Target {
  std::string name;      // Without prefixes.
  std::string spelling;  // With them, and the section.
  std::string pasted;    // The whole line, with the value.
  const Catalogue* catalogue = nullptr;
};

// What the value would put at risk, where leaving the key unset does not.
std::string_view risk_of(const std::string& key, const Slip& slip) {
  const Setting value{.value = std::string(trim(slip.line.value))};
  if (key == "acks" || key == "request.required.acks") {
    if (value.is("0") || value.is("1")) return "a broker's failure could lose acknowledged records";
  } else if (key == "retries" || key == "message.send.max.retries") {
    if (value.number() >= 0 && value.number() < enough_retries) return "a passing error could fail a batch for good";
  } else if (key == "max.in.flight.requests.per.connection") {
    // Connect allows one request, and no idempotence.
    const bool is_bare = slip.mirror != nullptr && !slip.mirror->producer["enable.idempotence"].is("true");
    if (value.number() > (is_bare ? 1 : most_idempotent_in_flight))
      return "a retry could reorder records, since idempotence would be off";
  } else if (key == "enable.idempotence") {
    if (value.is("false") && slip.mirror == nullptr) return "a retry could duplicate or reorder records";
  } else if (key == "auto.offset.reset") {
    if (value.is("latest") && slip.mirror != nullptr) return "the mirror would skip what a new partition already holds";
  } else if (key == "errors.tolerance") {
    if (value.is("all")) return "a record that cannot be sent would be dropped for good";
  } else if (key == "unclean.leader.election.enable") {
    if (value.is("true")) return "a replica that lacks acknowledged records could become the leader";
  }
  return "";
}

// Of those that know the key, the one that the remark speaks of, or else the first.
const Catalogue* catalogue_for(const settings::Remark& remark) {
  const std::array<const Catalogue*, 7> all{&settings::java_producer_keys(),
                                            &settings::java_consumer_keys(),
                                            &settings::connector_keys(),
                                            &settings::worker_keys(),
                                            &settings::broker_keys(),
                                            &settings::librdkafka_producer_keys(),
                                            &settings::librdkafka_consumer_keys()};
  const Catalogue* first = nullptr;
  for (const auto* catalogue : all) {
    if (catalogue->find(remark.meant_key) == nullptr) continue;
    if (remark.cause.find(fmt::format("not a setting of {}", catalogue->traits().owner)) != std::string::npos)
      return catalogue;
    if (first == nullptr) first = catalogue;
  }
  return first;
}

// A key that was guessed from its spelling may be the wrong guess, and its value a secret.
bool may_repeat(const Slip& slip, const settings::Key* key) {
  using enum settings::Type;
  const auto& line = slip.line;
  if (line.key.empty() || settings::shown_entry({line.key, line.value, {}}) == line.key) return false;
  if (slip.remark.flaw != settings::Flaw::unknown_key) return true;
  if (key == nullptr) return false;
  return key->is_integer() || key->checked_as() == decimal || key->checked_as() == boolean || !key->choices.empty();
}

std::string fix_by_rewriting(const Slip& slip, const Target& target) {
  if (const auto risk = risk_of(target.name, slip); !risk.empty())
    return fmt::format("remove it; if it worked as {}, {}", target.name, risk);
  // A password must not move to a key such as client.id, which brokers log.
  const bool is_guess = slip.remark.flaw == settings::Flaw::unknown_key;
  if (is_guess && settings::mentions_secret(slip.line.key) && !settings::mentions_secret(target.name))
    return fmt::format("remove it, unless {} was meant and its value is no secret", target.spelling);
  const auto* key = target.catalogue != nullptr ? target.catalogue->find(target.name) : nullptr;
  if (key != nullptr && !settings::has_placeholder(slip.line.value)) {
    if (const auto demand = unmet_demand(*key, trim(slip.line.value), target.catalogue->traits().loose_words))
      return fmt::format("rename it to {}, and make its value {}", target.spelling, *demand);
  }
  if (may_repeat(slip, key)) return "write " + target.pasted;
  return fmt::format("rename it to {}, and keep its value", target.spelling);
}

std::string fix_by_yielding(const Place& winner) {
  return fmt::format("remove it; {} ({}) is the line that counts", winner.key, winner.where.text());
}

std::pair<const Program*, const Catalogue*> part_of(const Mirror& mirror, MirrorPart part) {
  if (part == MirrorPart::consumer) return {&mirror.consumer, &settings::java_consumer_keys()};
  if (part == MirrorPart::producer) return {&mirror.producer, &settings::java_producer_keys()};
  if (part == MirrorPart::worker) return {&mirror.worker, &settings::worker_keys()};
  return {&mirror.connector, &settings::connector_keys()};
}

std::string fix_by_moving(const Slip& slip, MirrorPart part, const std::string& key) {
  const auto [program, catalogue] = part_of(*slip.mirror, part);
  if (const auto current = (*program)[key]; current.is_set()) return fix_by_yielding(current);
  const auto spelling = program->syntax == Syntax::yaml && key == "tasks.max"
                            ? "tasksMax, beside config"
                            : program->prefix + key + (program->section.empty() ? "" : " in " + program->section);
  return fix_by_rewriting(slip, {key, spelling, program->line(key, trim(slip.line.value)), catalogue});
}

// For a key that was given to the wrong client, or under another library's name.
std::optional<std::string> fix_by_changing_client(const Slip& slip) {
  const auto& meant = slip.remark.meant_key;
  for (const auto part : {MirrorPart::consumer, MirrorPart::producer}) {
    for (const auto& setting : part_of(*slip.mirror, part).first->settings) {
      if (meant.empty() ? slip.line.key.ends_with("." + setting.name) : meant == setting.name)
        return fix_by_moving(slip, part, setting.name);
    }
  }
  return std::nullopt;
}

std::string fix_by_respelling(const Slip& slip, const std::string& spelling, const std::vector<Line>& lines) {
  const auto& line = slip.line;
  const auto& name = slip.remark.meant_key;
  if (line.syntax == Syntax::properties) {
    const auto twin = std::ranges::find_if(
        lines, [&](const Line& other) { return other.where.file == line.where.file && other.key == spelling; });
    if (twin != lines.end()) return fix_by_yielding(*twin);
  } else if (slip.mirror != nullptr) {  // Such a file may hold the key for another connector.
    for (const auto part : {MirrorPart::connector, MirrorPart::producer, MirrorPart::consumer, MirrorPart::worker}) {
      const auto twin = (*part_of(*slip.mirror, part).first)[name];
      if (twin.is_set() && twin.key == spelling) return fix_by_yielding(twin);
    }
  }
  return fix_by_rewriting(
      slip, {name, spelling, line_in(line.syntax, spelling, trim(line.value)), catalogue_for(slip.remark)});
}

}  // namespace

std::string fix_for(const settings::Remark& remark, const Line& line, const std::vector<Line>& lines,
                    const Mirror* mirror) {
  constexpr std::string_view write = "write ";
  const Slip slip{remark, line, mirror};
  auto fix = remark.fix.substr(0, remark.fix.find(", or give the pipeline"));
  if (remark.meant_part && mirror != nullptr && settings::security_keys().find(remark.meant_key) == nullptr) {
    fix = fix_by_moving(slip, *remark.meant_part, remark.meant_key);
  } else if (!remark.meant_key.empty() && fix.starts_with(write) && fix.find(' ', write.size()) == std::string::npos) {
    fix = fix_by_respelling(slip, fix.substr(write.size()), lines);
  }
  if (remark.flaw == settings::Flaw::foreign_key && !remark.meant_part && mirror != nullptr) {
    fix = fix_by_changing_client(slip).value_or(fix);
  }
  if (mirror == nullptr && remark.cause.find("but of the librdkafka") != std::string::npos && !remark.is_fatal) {
    fix += ", or give --client librdkafka-X.Y if that reads this file";
  }
  return remark.works_on_srm ? fix + ", or give --dialect srm if this is Cloudera's SRM" : fix;
}

}  // namespace mirrorlab::check
