#include "experiment/spark_listing.hpp"

#include <fmt/core.h>

#include "settings/spark/keys.hpp"
#include "settings/spark/quantities.hpp"

namespace mirrorlab {
namespace {

using settings::Listing;
using settings::spark::Config;
using settings::spark::keys;
using settings::spark::spell_time;

std::string limit(Count rate) { return rate > 0 ? std::to_string(rate) : "no limit"; }

void add_input(Listing& listing, const SparkJob& job) {
  const Config& config = job.config;
  if (job.receivers > 0) {
    listing.add(keys().block_interval.name, spell_time(config.block_interval));
    listing.add(keys().receiver_max_rate.name, limit(config.receiver_max_rate));
    listing.add_flag(keys().write_ahead_log.name, config.write_ahead_log);
  } else {
    listing.add(keys().max_rate_per_partition.name, limit(config.max_rate_per_partition));
    listing.add_number(keys().min_rate_per_partition.name, config.min_records_per_partition);
    listing.add_number(keys().cached_consumers.name, config.cached_consumers);
    listing.add_millis(keys().poll_timeout.name, config.poll_timeout);
  }
  listing.add_flag(keys().backpressure.name, config.backpressure.has_value());
  if (!config.backpressure) return;
  listing.add(keys().initial_rate.name, limit(config.initial_rate));
  listing.add(keys().proportional.name, fmt::format("{:g}", config.backpressure->proportional));
  listing.add(keys().integral.name, fmt::format("{:g}", config.backpressure->integral));
  listing.add(keys().derived.name, fmt::format("{:g}", config.backpressure->derived));
  listing.add(keys().min_rate.name, fmt::format("{:g}", config.backpressure->min_rate));
}

void add_scheduling(Listing& listing, const SparkJob& job) {
  const Config& config = job.config;
  listing.add_number(keys().concurrent_jobs.name, config.concurrent_jobs);
  // Unset, these three follow from the pipeline's `workers` and `host`, which the set-up lists.
  if (config.executor_instances) listing.add_number(keys().executor_instances.name, std::ssize(job.executor_cores));
  if (config.executor_cores) listing.add_number(keys().executor_cores.name, *config.executor_cores);
  if (config.cores_max) listing.add_number(keys().cores_max.name, *config.cores_max);
  listing.add_number(keys().task_cpus.name, config.task_cpus);
  if (job.shuffles()) listing.add_number(keys().parallelism.name, job.parallelism());
  listing.add(keys().locality_wait.name, spell_time(config.locality_wait));
  listing.add_number(keys().task_failures.name, config.task_failures);
  listing.add(keys().network_timeout.name, spell_time(config.network_timeout));
  listing.add(keys().timeout_check.name, spell_time(config.timeout_check));
  listing.add(keys().heartbeat_interval.name, spell_time(config.heartbeat_interval));
}

void add_memory(Listing& listing, const SparkJob& job) {
  const Config& config = job.config;
  listing.add(keys().executor_memory.name, settings::spark::spell_size(job.heap));
  listing.add(keys().memory_fraction.name, fmt::format("{:g}", config.memory_fraction));
  listing.add(keys().serializer.name,
              fmt::format("org.apache.spark.serializer.{}Serializer", config.kryo ? "Kryo" : "Java"));
  listing.add_flag(keys().unpersist.name, config.unpersist);
  if (config.cleaner_ttl) listing.add(keys().cleaner_ttl.name, spell_time(*config.cleaner_ttl));
  if (config.periodic_gc) listing.add(keys().periodic_gc.name, spell_time(*config.periodic_gc));
}

}  // namespace

Listing listing_of(const std::string& owner, const SparkJob& job) {
  Listing listing(owner + ": Spark", job.config.origins,
                  fmt::format("the default of Spark {}, or the pipeline's keys", job.config.version.text()));
  listing.add("batch_interval", spell_time(job.batch_interval));
  listing.add_number("receivers", job.receivers);
  listing.add_number("outputs", job.outputs);
  add_input(listing, job);
  add_scheduling(listing, job);
  add_memory(listing, job);
  listing.add_others();
  return listing;
}

}  // namespace mirrorlab
