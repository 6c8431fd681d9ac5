#pragma once

#include "experiment/reader/reading.hpp"
#include "settings/formats/mirror_files.hpp"

// A mirror's `config_file`, in any format.
namespace mirrorlab::reader {

settings::MirrorFiles read_mirror_files(Reading& reading, const Node* paths);

// Sets the workers and their host from Strimzi's resource, wherever the pipeline's own keys are silent.
void apply_pods(Reading& reading, const Section& section, const settings::Pods& pods, Pipeline& pipeline);

}  // namespace mirrorlab::reader
