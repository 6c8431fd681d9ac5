#pragma once

#include "cli/command.hpp"
#include "cli/progress_bar.hpp"
#include "testbed/lab/lab.hpp"

// What the commands that run on real Kafka share.
namespace mirrorlab::cli {

// `others`, and then the lab's.
std::vector<Option> with_lab_options(std::vector<Option> others);
lab::Options read_lab_options(const Arguments& arguments);

lab::Progress shown_on(ProgressBar& bar);
Result run_live(const ScenarioSource& source, const lab::Options& options);

}  // namespace mirrorlab::cli
