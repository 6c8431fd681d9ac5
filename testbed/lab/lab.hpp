#pragma once

#include <functional>
#include <string>

#include "experiment/result.hpp"
#include "experiment/source.hpp"
#include "testbed/lab/options.hpp"

// Runs a scenario on real Kafka.
namespace mirrorlab::lab {

// Told often how far the run is, from 0 to 1, and what it is doing.
using Progress = std::function<void(double share, const std::string& note)>;

// For --logs. Throws InputError.
void make_log_folder(const std::string& folder);

// The scenario with the versions of brokers and clients that the lab would really run, in place of its own.
ScenarioSource with_live_versions(ScenarioSource source, const Options& options);

// Throws InputError before anything starts if the scenario has what the lab cannot produce, and RunError if the run
// fails or is interrupted. It takes over SIGINT, SIGTERM and SIGHUP meanwhile, so make one call at a time.
Result run(const ScenarioSource& source, const Options& options, const Progress& progress);

}  // namespace mirrorlab::lab
