#include "settings/spark/keys.hpp"

#include <utility>

namespace mirrorlab::settings::spark {

Keys::Keys() : Catalogue({.owner = "Spark", .product = "Spark"}) {
  unmodelled("spark.speculation=false", "no second attempt races a slow task");
  unmodelled("spark.dynamicAllocation.enabled=false spark.streaming.dynamicAllocation.enabled@2.0=false",
             "the number of executors stays as it is");
  unmodelled("spark.rdd.compress=false", "stored data is not compressed");
  unmodelled("spark.memory.offHeap.enabled@1.6=false", "all stored data is on the heap");
  unmodelled("spark.shuffle.service.enabled=false", "shuffle files are lost with their executor");
  unmodelled("spark.excludeOnFailure.enabled@3.1=false spark.blacklist.enabled=false",
             "a failed task may run again on the same executor");
  unmodelled("spark.decommission.enabled@3.1=false", "an executor that is told to stop drops its tasks and its data");
  unmodelled("spark.locality.wait.process spark.locality.wait.node spark.locality.wait.rack",
             "spark.locality.wait stands for every level");
  unmodelled("spark.storage.memoryFraction@-3.0 spark.memory.useLegacyMode@1.6-3.0=false",
             "storage has its default share of the heap");
  add({.name = "spark.scheduler.mode",
       .type = Type::choice,
       .choices = "fifo,fair",
       .defaults = {{"FIFO"}},
       .role = Role::unmodelled,
       .meaning = "concurrent jobs get slots in order, as they do within one pool"});
  add_checked_values();
  add_other_names();
}

// Of no account to the model, but Spark does not start on a value that it cannot read.
void Keys::add_checked_values() {
  constexpr auto role = Role::irrelevant;
  for (const char* name : {"spark.driver.memory", "spark.driver.memoryOverhead", "spark.executor.memoryOverhead",
                           "spark.executor.pyspark.memory", "spark.reducer.maxSizeInFlight"})
    size(MiB, {.name = name, .role = role});
  for (const char* name : {"spark.driver.maxResultSize", "spark.memory.offHeap.size"})
    size(1, {.name = name, .role = role});
  for (const char* name : {"spark.shuffle.file.buffer", "spark.broadcast.blockSize"})
    size(KiB, {.name = name, .role = role});
  for (const char* name : {"spark.streaming.gracefulStopTimeout", "spark.rpc.askTimeout", "spark.speculation.interval",
                           "spark.dynamicAllocation.executorIdleTimeout"})
    time(1s, {.name = name, .role = role});
  for (const char* name : {"spark.driver.cores", "spark.streaming.blockQueueSize"})
    add({.name = name, .range = positive, .role = role});
  add({.name = "spark.memory.storageFraction", .type = Type::decimal, .range = share, .role = role});
  irrelevant(R"(spark.streaming.stopGracefullyOnShutdown=false spark.kryo.registrationRequired=false
    spark.kryo.referenceTracking=true spark.kryo.unsafe=true spark.eventLog.enabled=false spark.ui.enabled=true
    spark.shuffle.compress=true spark.broadcast.compress=true spark.sql.shuffle.partitions)");
}

const Key& Keys::time(Duration bare, Key key) {
  key.type = Type::text;
  const Key& added = add(std::move(key));
  units_[&added].time = bare;
  return added;
}

const Key& Keys::size(Bytes bare, Key key) {
  key.type = Type::text;
  const Key& added = add(std::move(key));
  units_[&added].size = bare;
  return added;
}

const Key& Keys::flag(std::string name, std::string_view value, Version since) {
  return add({.name = std::move(name), .type = Type::boolean, .defaults = {{value}}, .life = {.since = since}});
}

const Key& Keys::gain(std::string name, std::string_view value) {
  return add({.name = std::move(name), .type = Type::decimal, .defaults = {{value}}, .life = {.since = {1, 5}}});
}

Unit Keys::unit_of(const Key& key) const {
  const auto found = units_.find(&key);
  return found == units_.end() ? Unit{} : found->second;
}

const Keys& keys() {
  static const Keys catalogue;
  return catalogue;
}

}  // namespace mirrorlab::settings::spark
