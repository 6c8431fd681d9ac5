#include <algorithm>

#include "base/text.hpp"
#include "settings/clients/families.hpp"
#include "settings/clients/translation.hpp"
#include "settings/secrets.hpp"
#include "testbed/check/setup/kafka/reading.hpp"

namespace mirrorlab::check {
namespace {

using Source = Setting::Source;

Setting* find(Program& program, std::string_view key) {
  const auto found = std::ranges::find_if(
      program.settings, [&](const Setting& setting) { return setting.name == key || setting.alias == key; });
  return found == program.settings.end() ? nullptr : &*found;
}

// What the client makes of a value that the user left to it.
void derive(Program& program, std::string_view key, const std::string& value) {
  Setting* setting = find(program, key);
  if (setting == nullptr || setting->is_set() || setting->value == value) return;
  setting->value = value;
  setting->source = Source::derived;
}

std::string shown_value(const Setting& setting) {
  const bool is_harmless = setting.name == "security.protocol" || setting.name.starts_with("sasl.mechanism");
  const bool is_secret = settings::mentions_secret(setting.name) && !is_harmless;
  // A stray backslash joins the next line to a value, and an address can have a login in it.
  const auto* const marks = setting.name == "controller.quorum.voters" ? "=#" : "=#@";
  const bool may_hold_one = setting.value.find_first_of(marks) != std::string::npos ||
                            (settings::mentions_secret(setting.value) && setting.value.find(' ') != std::string::npos);
  return is_secret || may_hold_one ? "[hidden]" : setting.value;
}

EffectiveValue effective_value(const Setting& setting) {
  if (setting.is_set()) return {setting.name, shown_value(setting), setting.where, setting.key};
  const auto* const source = setting.source == Source::preset    ? "default"
                             : setting.source == Source::imposed ? "set by Connect"
                                                                 : "implied by other settings";
  return {setting.name, setting.value, {}, source};
}

}  // namespace

Program program_from(Program frame, const settings::Catalogue& catalogue, const settings::Assignments& given) {
  RemarkList made_elsewhere;
  const settings::Values values(catalogue, frame.version, given, settings::Remarks(made_elsewhere));
  for (const auto& [name, key] : catalogue.keys()) {
    if (!values.has(key) || (!values.is_set(key) && !key.default_in(frame.version))) continue;
    Setting setting{
        frame.place(),       name, key.alias, values.text(key), values.is_set(key) ? Source::imposed : Source::preset,
        values.is_known(key)};
    if (const auto entry = values.origin(key)) {
      setting.where = entry->where;
      setting.key = entry->key;
      setting.value = trim(entry->value);
      setting.source = Source::user;
    }
    frame.settings.push_back(std::move(setting));
  }
  return frame;
}

Producer producer_from(const Program& frame, const settings::Assignments& given, Producer::Use use) {
  using settings::ClientRole;
  const auto& catalogue = frame.is_java ? java_keys(ClientRole::producer) : librdkafka_keys(ClientRole::producer);
  Producer producer{program_from(frame, catalogue, given), use};
  RemarkList remarks;
  const settings::Client client{frame.is_java ? settings::ClientFamily::java : settings::ClientFamily::librdkafka,
                                frame.version};
  const auto config = (frame.is_java ? settings::java_producer : settings::librdkafka_producer)(
      client, given, settings::Remarks(remarks));

  const auto* const in_flight = "max.in.flight.requests.per.connection";
  const bool is_refused =
      std::ranges::count(remarks, settings::Flaw::idempotence_conflict, &settings::Remark::flaw) > 0;
  Setting& idempotence = *find(producer, "enable.idempotence");
  const bool may_give_way = !producer["acks"].known || !producer["retries"].known || !producer[in_flight].known;
  if (!idempotence.is_set() && (is_refused || (idempotence.is("true") && may_give_way))) idempotence.known = false;
  if (idempotence.known) derive(producer, idempotence.name, config.idempotent ? "true" : "false");
  // Idempotence would change the default.
  if (!idempotence.known && !producer["acks"].is_set()) find(producer, "acks")->known = false;
  if (idempotence.is("true")) {
    if (frame.is_java) derive(producer, "acks", "all");
    derive(producer, "retries", std::to_string(config.retries));
    derive(producer, in_flight, std::to_string(config.connection.max_in_flight));
  }
  if (frame.is_java) derive(producer, "delivery.timeout.ms", std::to_string(config.delivery_timeout / 1ms));
  return producer;
}

Effective effective_of(const Program& program, const Program* address) {
  Effective effective{program.name};
  for (const auto& setting : program.settings) effective.values.push_back(effective_value(setting));
  for (const auto& setting : address != nullptr ? address->settings : std::vector<Setting>{}) {
    if (!program[setting.name].is_set()) effective.values.push_back(effective_value(setting));
  }
  std::ranges::sort(effective.values, {}, &EffectiveValue::key);
  return effective;
}

}  // namespace mirrorlab::check
