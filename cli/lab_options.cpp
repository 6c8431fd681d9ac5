#include "cli/lab_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace mirrorlab::cli {
namespace {

bool is_host_and_port(const std::string& address) {
  const auto colon = address.rfind(':');
  if (colon == 0 || colon == std::string::npos || address.find_first_of(" /") != std::string::npos) return false;
  const auto port = parse_integer(address.substr(colon + 1));
  return port > 0 && port < 65536;
}

void add_bootstrap(lab::Options& options, const std::string& text) {
  const auto equals = text.find('=');
  const std::string name = text.substr(0, equals);
  const auto addresses = split(equals == std::string::npos ? "" : text.substr(equals + 1), ',');
  if (addresses.empty() || !std::ranges::all_of(addresses, is_host_and_port)) {
    throw usage_error(fmt::format("--bootstrap {} is not a cluster and its address", text),
                      "write CLUSTER=HOST:PORT, with commas between several addresses");
  }
  if (!options.bootstrap.emplace(name, join(addresses, ",")).second)
    throw usage_error(fmt::format("--bootstrap names '{}' twice", name), "put commas between its addresses");
}

}  // namespace

std::vector<Option> with_lab_options(std::vector<Option> others) {
  others.insert(
      others.end(),
      {{"replicator", "NAME", "What copies, live: mirrorlab (the default), or java for Apache's own code"},
       {"kafka-home", "DIR", "An unpacked Apache Kafka to run, in place of the one fetched with Maven"},
       {"bootstrap", "CLUSTER=ADDRESS", "Use a running cluster in place of starting this one; may be repeated", true},
       {"logs", "DIR", "Keep the logs and config files of the live run here"}});
  return others;
}

lab::Options read_lab_options(const Arguments& arguments) {
  lab::Options options{.kafka_home = arguments.value("kafka-home"), .logs = arguments.value("logs")};
  const auto replicator = arguments.value("replicator").value_or("mirrorlab");
  if (replicator == "java") {
    options.replicator = lab::Replicator::java;
  } else if (replicator != "mirrorlab") {
    throw usage_error("there is no replicator '" + replicator + "'", "use mirrorlab or java");
  }
  for (const auto& text : arguments.values("bootstrap")) add_bootstrap(options, text);
  return options;
}

lab::Progress shown_on(ProgressBar& bar) {
  return [&bar, due = std::chrono::steady_clock::time_point{}](double share, const std::string& note) mutable {
    if (std::chrono::steady_clock::now() < due) return;
    due = std::chrono::steady_clock::now() + 100ms;
    bar.show(share, note);
  };
}

Result run_live(const ScenarioSource& source, const lab::Options& options) {
  ProgressBar bar;
  return lab::run(source, options, shown_on(bar));
}

}  // namespace mirrorlab::cli
