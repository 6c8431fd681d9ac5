#pragma once

#include <string>

#include "experiment/spark_job.hpp"
#include "settings/listing.hpp"

namespace mirrorlab {

// What a spark pipeline runs with, under the names of spark-defaults.conf.
settings::Listing listing_of(const std::string& owner, const SparkJob& job);

}  // namespace mirrorlab
