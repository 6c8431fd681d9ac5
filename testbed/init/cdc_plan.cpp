#include "settings/client_config.hpp"
#include "settings/clients/translation.hpp"
#include "settings/formats/syntax.hpp"
#include "testbed/init/guesses.hpp"
#include "testbed/init/names.hpp"
#include "testbed/init/other_pipelines.hpp"

namespace mirrorlab::init {

void write_cdc(Sheet& sheet, const ConfigFiles& files, const std::optional<std::string>& client,
               const std::string& topics) {
  const auto written = entries_in(files);
  settings::Entries guessed;
  const auto resolve = [&](const std::string& name, settings::Warnings& warnings) {
    const auto parsed = settings::parse_client(name, {"--client"}, warnings);
    const auto role = settings::ClientRole::producer;
    guessed = stand_ins(parsed.is_java() ? java_keys(role) : librdkafka_keys(role), parsed.version,
                        settings::plain_assignments(written));
    auto entries = written;
    entries.insert(entries.end(), guessed.begin(), guessed.end());
    settings::resolve_producer(parsed, entries, warnings);
  };
  const Stated chosen = best_fit(client, {settings::newest_client().name(), "java-3.9", "librdkafka-2.10"}, resolve);
  settings::Warnings repeated;
  resolve(chosen.value, repeated);

  sheet.set("kind", "cdc", "Any program that writes through one producer.");
  sheet.set("site", names::near_site);
  sheet.set("to", topics);
  sheet.set("config_file", links_to(files));
  sheet.set("client", Stated{settings::yaml_scalar(chosen.value), chosen.doubt});
  write_settings(sheet, "producer", {}, guessed);
}

}  // namespace mirrorlab::init
