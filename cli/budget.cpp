#include "testbed/report/budget.hpp"

#include <filesystem>

#include "cli/output.hpp"
#include "cli/progress_bar.hpp"
#include "cli/scenario_options.hpp"
#include "experiment/files.hpp"

namespace mirrorlab::cli {
namespace {

constexpr Duration shortest_outage = 10ms;
constexpr Duration longest_outage = 24h * 7;
constexpr std::int64_t most_budget_seeds = 1000;

Location place_of(const std::string& option) { return {"--" + option}; }

std::optional<settings::Entry> entry_of(const Arguments& arguments, const std::string& option) {
  const auto value = arguments.value(option);
  if (!value) return std::nullopt;
  return settings::Entry{option, *value, place_of(option)};
}

void refuse(const Arguments& arguments, const std::vector<std::string>& options, const std::string& why,
            const std::string& fix) {
  for (const auto& option : options) {
    if (arguments.has(option)) throw InputError(place_of(option), why, fix);
  }
}

std::optional<Duration> outage_length(const Arguments& arguments, const std::string& option) {
  const auto text = arguments.value(option);
  if (!text) return std::nullopt;
  const Duration length = parse_duration(*text, place_of(option));
  if (length >= shortest_outage && length <= longest_outage) return length;
  throw InputError(place_of(option), "an outage of '" + *text + "' cannot be tried", "give from 10 ms to 7 d");
}

budget::Question question_of(const Arguments& arguments) {
  budget::Question question{.survive = outage_length(arguments, "survive")};
  question.limit = outage_length(arguments, "limit").value_or(question.limit);
  if (const auto text = arguments.value("seeds")) {
    question.seeds = static_cast<int>(parse_whole(*text, place_of("seeds"), 1, most_budget_seeds));
  }
  return question;
}

budget::Bench bench_of(const Arguments& arguments) {
  budget::Bench bench;
  if (const auto text = arguments.value("rate")) bench.rate = parse_load_rate(*text, place_of("rate"));
  if (const auto text = arguments.value("record-size")) bench.record_size = parse_bytes(*text, place_of("record-size"));
  if (const auto text = arguments.value("rtt")) bench.rtt = parse_duration(*text, place_of("rtt"));
  if (const auto text = arguments.value("seed")) bench.seed = parse_whole(*text, place_of("seed"), 0, INT64_MAX);
  if (bench.record_size < 1) throw InputError(place_of("record-size"), "a record cannot be empty", "give 1 B or more");
  if (bench.rate.records(bench.record_size) < 1) {
    throw InputError(place_of("rate"), "this is under one record a second, too few to time an outage by",
                     "give 1 records/s or more");
  }
  if (bench.rtt > 10s) throw InputError(place_of("rtt"), "this round trip is too long", "give at most 10 s");
  return bench;
}

budget::Subject subject_of(const Arguments& arguments) {
  const auto& operand = arguments.operands.front();
  const budget::Reading reading{entry_of(arguments, "client"), entry_of(arguments, "flow"),
                                entry_of(arguments, "dialect")};
  budget::ConfigFiles files;
  if (arguments.operands.size() > 1 || budget::is_config_file(operand)) {
    for (const auto& path : arguments.operands) {
      if (arguments.operands.size() > 1 && std::filesystem::exists(path) && !budget::is_config_file(path)) {
        throw usage_error("'" + path + "' is not a config file", "name a scenario alone, or with --scenario");
      }
      files.push_back({path, read_config_file(path, {})});
    }
    if (!arguments.has("scenario")) {
      refuse(arguments, {"set", "pipeline"}, "this option is for a scenario, and there is none",
             "leave it out, or add --scenario");
      return budget::on_bench(files, reading, bench_of(arguments));
    }
  } else {
    refuse(arguments, {"scenario"}, "'" + operand + "' is not a config file",
           "name a config file beside --scenario, or a scenario alone");
  }
  auto source = open_with_options(arguments.value("scenario").value_or(operand), arguments);
  refuse(arguments, {"rate", "record-size", "rtt"}, "the scenario's own links and loads are used",
         "change them with --set");
  return budget::in_scenario(std::move(source), arguments.value("pipeline"), files, reading);
}

budget::Answer search_with_progress(const budget::Subject& subject, const budget::Question& question) {
  ProgressBar bar;
  return budget::find_budget(subject, question, [&](double share) { bar.show(share, "trying outages"); });
}

Status run_budget(const Arguments& arguments) {
  const auto question = question_of(arguments);
  const auto subject = subject_of(arguments);
  const auto answer = search_with_progress(subject, question);
  print_warnings(answer.warnings);
  print_answer(arguments.has("json"), budget::to_json(subject, answer),
               report::budget_summary(subject, answer, output_page().style()));
  return answer.met() ? Status::fine : Status::unmet;
}

}  // namespace

Command budget_command() {
  return {.name = "budget",
          .operand = "FILE...",
          .summary = "Find the longest outages that a producer's or a mirror's files, or a scenario, survive",
          .options = {{"client", "C", "The client that reads the file, such as java-3.9 or librdkafka-2.3"},
                      {"survive", "TIME", "Exit 1 unless every outage this long is survived, and say what to change"},
                      {"rate", "RATE", "The load (default 200 records/s)"},
                      {"record-size", "SIZE", "The size of a record (default 1 kB)"},
                      {"rtt", "TIME", "The round trip from the producer to the brokers (default 0.3 ms)"},
                      {"flow", "A->B", "The flow, if the mirror's files have several"},
                      {"dialect", "D", "How an mm2.properties is read: apache (default) or srm"},
                      {"scenario", "S", "Try the file in this scenario's clusters, links and loads"},
                      {"pipeline", "NAME", "The pipeline, if the scenario has several"},
                      set_option(),
                      {"seed", "N", "The first seed (default 1, or the scenario's)"},
                      {"seeds", "N", "How many seeds to try; the worst counts (default 5)"},
                      {"limit", "TIME", "The longest outage to try (default 10 min)"}},
          .example = "mirrorlab budget kafkaproducer.properties --client java-3.9",
          .run = run_budget};
}

}  // namespace mirrorlab::cli
