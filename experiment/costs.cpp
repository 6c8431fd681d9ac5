#include "experiment/costs.hpp"

#include <array>

#include "experiment/client_costs.hpp"
#include "experiment/quantity.hpp"

namespace mirrorlab {
namespace {

using enum CostOrigin;
constexpr auto worker = CostOwner::worker;
constexpr auto broker = CostOwner::broker;

// The CPU costs are what `mirrorlab calibrate` fits to fidelity/costs/*.csv, and a test holds them to that.
constexpr auto catalogue = std::to_array<NamedCost>({
    {"record", &Costs::record, "690 ns", measured, worker, "Task thread, for each record"},
    {"megabyte", &Costs::megabyte, "1.3 ms", measured, worker, "Task thread, for each MB of payload"},
    {"poll", &Costs::poll, "116 us", measured, worker, "Task thread, for each poll"},
    {"gzip", &Costs::gzip, "13.4 ms", measured, worker, "Task thread, to compress 1 MB with gzip"},
    {"snappy", &Costs::snappy, "600 us", measured, worker, "Task thread, to compress 1 MB with Snappy"},
    {"lz4", &Costs::lz4, "540 us", measured, worker, "Task thread, to compress 1 MB with LZ4"},
    {"zstd", &Costs::zstd, "3 ms", measured, worker, "Task thread, to compress 1 MB with Zstandard"},
    {"decompress", &Costs::decompress, "66 us", measured, worker, "Task thread, to decompress 1 MB of payload"},
    {"send_request", &Costs::send_request, "76 us", measured, worker, "Producer's network thread, for each request"},
    {"send_megabyte", &Costs::send_megabyte, "250 us", measured, worker, "Producer's network thread, for each MB sent"},
    {"ack_record", &Costs::ack_record, "760 ns", measured, worker,
     "Producer's network thread, for each record's callback"},
    {"heap_base", &Costs::heap_base, "200 MiB", assumed, worker, "A worker's live heap when it holds no records"},
    {"gc_pause", &Costs::gc_pause, "5 ms", assumed, worker, "The pause of each garbage collection"},
    {"gc_megabyte", &Costs::gc_megabyte, "1 ms", assumed, worker,
     "Added to that pause for each MB of live heap, when the heap is nearly full"},
    {"broker_request", &Costs::broker_request, "98 us", measured, broker, "A broker's CPU, for each request"},
    {"broker_megabyte", &Costs::broker_megabyte, "960 us", measured, broker, "A broker's CPU, for each MB"},
    {"metadata_delay", &Costs::metadata_delay, "30 ms", assumed, broker,
     "Mean time from a controller's decision until a broker knows of it"},
    {"takeover", &Costs::takeover, "7 ms", measured, broker,
     "Mean time for a broker to take over as the leader of one partition"},
    {"broker_start", &Costs::broker_start, "1.5 s", measured, broker,
     "From a broker's launch until it serves, with next to no log to load"},
    {"worker_start", &Costs::worker_start, "1.8 s", measured, worker,
     "From a Java worker's launch until it can run tasks, with no scan for plug-ins"},
});

// Where librdkafka differs.
constexpr auto on_librdkafka = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"record", "710 ns"},
    {"megabyte", "600 us"},
    {"poll", "98 us"},
    {"gzip", "12 ms"},
    {"snappy", "1.7 ms"},
    {"lz4", "1.4 ms"},
    {"zstd", "2.7 ms"},
    {"decompress", "480 us"},
    {"send_request", "40 us"},
    {"send_megabyte", "330 us"},
    {"ack_record", "120 ns"},
});

}  // namespace

void NamedCost::set(Costs& costs, std::string_view quantity, const Location& where) const {
  if (const auto* time = std::get_if<Duration Costs::*>(&member)) {
    costs.*(*time) = parse_duration(quantity, where);
    if (costs.*(*time) > largest_cost) throw InputError(where, "this cost is too large", "write at most 1 min");
  } else {
    costs.*std::get<Bytes Costs::*>(member) = parse_bytes(quantity, where);
  }
}

std::span<const NamedCost> named_costs() { return catalogue; }

std::string_view default_value(const NamedCost& cost, settings::ClientFamily client) {
  for (const auto& [name, value] : on_librdkafka) {
    if (client == settings::ClientFamily::librdkafka && name == cost.name) return value;
  }
  return cost.default_value;
}

Costs default_costs(settings::ClientFamily client) {
  Costs costs;
  for (const auto& cost : catalogue) cost.set(costs, default_value(cost, client), {});
  return costs;
}

Costs default_costs() { return default_costs(settings::ClientFamily::java); }

std::string_view name_of(settings::ClientFamily client) {
  return client == settings::ClientFamily::java ? "java" : "librdkafka";
}

std::string_view name_of(CostOrigin origin) {
  switch (origin) {
    case CostOrigin::assumed: break;
    case CostOrigin::published: return "published";
    case CostOrigin::measured: return "measured";
  }
  return "assumed";
}

Duration compression_cost(const Costs& costs, settings::Compression compression) {
  switch (compression) {
    case settings::Compression::none: break;
    case settings::Compression::gzip: return costs.gzip;
    case settings::Compression::snappy: return costs.snappy;
    case settings::Compression::lz4: return costs.lz4;
    case settings::Compression::zstd: return costs.zstd;
  }
  return {};
}

}  // namespace mirrorlab
