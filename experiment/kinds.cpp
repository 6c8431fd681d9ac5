#include "experiment/kinds.hpp"

#include <array>

namespace mirrorlab {

std::string_view kind_of(const Pipeline& pipeline) {
  constexpr auto names = std::to_array<std::string_view>({"mirror", "cdc", "spark", "xdr"});
  static_assert(names.size() == std::variant_size_v<decltype(Pipeline::spec)>);
  return names[pipeline.spec.index()];
}

std::optional<int> target_cluster(const Pipeline& pipeline) {
  if (const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec)) return mirror->to;
  if (const auto* cdc = std::get_if<CdcSpec>(&pipeline.spec)) return cdc->to;
  return std::nullopt;
}

const settings::ProducerConfig* producer_of(const Pipeline& pipeline) {
  if (const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec)) return &mirror->config.producer;
  if (const auto* cdc = std::get_if<CdcSpec>(&pipeline.spec)) return &cdc->producer;
  return nullptr;
}

std::optional<MetricOwner> added_metrics(const Pipeline& pipeline) {
  if (std::holds_alternative<SparkSpec>(pipeline.spec)) return MetricOwner::spark;
  if (std::holds_alternative<XdrSpec>(pipeline.spec)) return MetricOwner::xdr;
  return std::nullopt;
}

}  // namespace mirrorlab
