#pragma once

#include <memory>

#include "models/pipeline/pipeline.hpp"

namespace mirrorlab::mirror {

// One flow of MirrorMaker 2.
std::unique_ptr<pipeline::Pipeline> make_mirror(models::World& world, const Pipeline& spec, kafka::Cluster& source,
                                                kafka::Cluster& target);

}  // namespace mirrorlab::mirror
