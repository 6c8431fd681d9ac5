#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "settings/catalogue/broker.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/catalogue/librdkafka.hpp"
#include "settings/values.hpp"
#include "tests/settings/support.hpp"

namespace mirrorlab::settings {
namespace {

constexpr std::string_view marker = "<!-- The rest is generated: MIRRORLAB_UPDATE=1 build/bin/test_settings -->\n";

struct Section {
  const char* title;
  const Catalogue* catalogue;
};

std::vector<Section> sections() {
  return {{"Java producer", &java_producer_keys()},
          {"Java consumer", &java_consumer_keys()},
          {"librdkafka producer", &librdkafka_producer_keys()},
          {"librdkafka consumer", &librdkafka_consumer_keys()},
          {"Broker", &broker_keys()},
          {"Topic", &topic_keys()},
          {"Worker", &worker_keys()},
          {"Connector", &connector_keys()}};
}

std::string name_cell(const Key& key) {
  auto cell = fmt::format("`{}`", key.name);
  if (!key.alias.empty()) cell += fmt::format(" or `{}`", key.alias);
  if (key.life.since > Version{}) cell += ", from " + release_name(key.life.since);
  if (key.life.until) cell += ", before " + release_name(*key.life.until);
  return key.reach == Reach::srm_only ? cell + ", SRM only" : cell;
}

std::string default_cell(const Key& key, const Catalogue& catalogue) {
  if (&catalogue == &topic_keys()) return fmt::format("the broker's `{}`", key.instead);
  std::vector<std::string> values;
  for (const auto& [value, since] : key.defaults) {
    values.push_back(fmt::format("`{}`", value) + (since > Version{} ? " from " + release_name(since) : ""));
  }
  return join(values, "; ");
}

std::string reference() {
  std::string page;
  for (const auto& [title, catalogue] : sections()) {
    page += fmt::format("\n### {}\n\n| Key | Default | Meaning |\n|---|---|---|\n", title);
    std::vector<std::string> unmodelled;
    for (const Key* key : catalogue->in_declared_order()) {
      if (key->role == Role::unmodelled) unmodelled.push_back("`" + key->name + "`");
      if (key->role != Role::modelled) continue;
      page += fmt::format("| {} | {} | {} |\n", name_cell(*key), default_cell(*key, *catalogue), key->meaning);
    }
    page += fmt::format("\nNot modelled: {}.\n", join(unmodelled, ", "));
  }
  return page;
}

TEST(Reference, TheManualListsTheCatalogue) {
  const std::string path = MIRRORLAB_SOURCE_DIR "/docs/settings.md";
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  const auto page = contents.str();
  ASSERT_THAT(page, HasSubstr(marker));
  const auto expected = page.substr(0, page.find(marker) + marker.size()) + reference();
  const char* update = std::getenv("MIRRORLAB_UPDATE");
  if (update != nullptr && std::string_view(update) == "1") {
    std::ofstream(path) << expected;
    return;
  }
  EXPECT_TRUE(page == expected) << "docs/settings.md is stale; run this test with MIRRORLAB_UPDATE=1";
}

TEST(Reference, EveryDefaultIsAValueThatItsKeyAcceptsInSilence) {
  for (const auto& section : sections()) {
    for (const auto& [name, key] : section.catalogue->keys()) {
      for (const auto& [value, since] : key.defaults) {
        Warnings warnings;
        const Values values(*section.catalogue, std::max(since, key.life.since),
                            plain_assignments({{name, std::string(value), {}}}), warnings);
        EXPECT_TRUE(values.is_set(key)) << name;
        EXPECT_EQ(warnings.size(), 0) << name;
      }
    }
  }
}

}  // namespace
}  // namespace mirrorlab::settings
