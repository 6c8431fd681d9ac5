#include "experiment/costs.hpp"

#include <array>

#include "experiment/quantity.hpp"

namespace mirrorlab {
namespace {

constexpr auto assumed = CostOrigin::assumed;
constexpr auto worker = CostOwner::worker;
constexpr auto broker = CostOwner::broker;

constexpr auto catalogue = std::to_array<NamedCost>({
    {"record", &Costs::record, "3 us", assumed, worker, "Task thread, for each record"},
    {"megabyte", &Costs::megabyte, "1 ms", assumed, worker, "Task thread, for each MB of payload"},
    {"poll", &Costs::poll, "20 us", assumed, worker, "Task thread, for each poll"},
    {"gzip", &Costs::gzip, "30 ms", assumed, worker, "Task thread, to compress 1 MB with gzip"},
    {"snappy", &Costs::snappy, "4 ms", assumed, worker, "Task thread, to compress 1 MB with Snappy"},
    {"lz4", &Costs::lz4, "3 ms", assumed, worker, "Task thread, to compress 1 MB with LZ4"},
    {"zstd", &Costs::zstd, "6 ms", assumed, worker, "Task thread, to compress 1 MB with Zstandard"},
    {"decompress", &Costs::decompress, "1.5 ms", assumed, worker, "Task thread, to decompress 1 MB of payload"},
    {"send_request", &Costs::send_request, "30 us", assumed, worker, "Producer's network thread, for each request"},
    {"send_megabyte", &Costs::send_megabyte, "500 us", assumed, worker, "Producer's network thread, for each MB sent"},
    {"ack_record", &Costs::ack_record, "1 us", assumed, worker,
     "Producer's network thread, for each record's callback"},
    {"heap_base", &Costs::heap_base, "200 MiB", assumed, worker, "A worker's live heap when it holds no records"},
    {"gc_pause", &Costs::gc_pause, "5 ms", assumed, worker, "The pause of each garbage collection"},
    {"gc_megabyte", &Costs::gc_megabyte, "1 ms", assumed, worker,
     "Added to that pause for each MB of live heap, when the heap is nearly full"},
    {"broker_request", &Costs::broker_request, "30 us", assumed, broker, "A broker's CPU, for each request"},
    {"broker_megabyte", &Costs::broker_megabyte, "500 us", assumed, broker, "A broker's CPU, for each MB"},
    {"metadata_delay", &Costs::metadata_delay, "30 ms", assumed, broker,
     "Mean time from a controller's decision until a broker knows of it"},
});

}  // namespace

void NamedCost::set(Costs& costs, std::string_view quantity, const Location& where) const {
  if (const auto* time = std::get_if<Duration Costs::*>(&member)) {
    costs.*(*time) = parse_duration(quantity, where);
    // Costs are multiplied by counts of records, which must not overflow.
    if (costs.*(*time) > 1min) throw InputError(where, "this cost is too large", "write at most 1 min");
  } else {
    costs.*std::get<Bytes Costs::*>(member) = parse_bytes(quantity, where);
  }
}

std::span<const NamedCost> named_costs() { return catalogue; }

Costs default_costs() {
  Costs costs;
  for (const auto& cost : catalogue) cost.set(costs, cost.default_value, {});
  return costs;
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
