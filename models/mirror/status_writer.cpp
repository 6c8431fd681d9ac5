#include "models/mirror/status_writer.hpp"

#include <algorithm>
#include <utility>

#include "experiment/scenario.hpp"
#include "models/kafka/cluster.hpp"
#include "models/pipeline/pipeline.hpp"

namespace mirrorlab::mirror {
namespace {

constexpr Bytes status_size = 150;

const kafka::Partition& status_partition(kafka::Cluster& target) {
  const auto& topics = target.spec().topics;
  return target.partition(static_cast<int>(std::ranges::find_if(topics, &Topic::stand_in) - topics.begin()), 0);
}

settings::ProducerConfig trying_once(settings::ProducerConfig config) {
  config.retries = 0;
  config.delivery_timeout = 2min;
  return config;
}

}  // namespace

StatusWriter::StatusWriter(pipeline::Worker& worker, const settings::MirrorConfig& config, sim::Callback on_flushed)
    : host_(worker.host()),
      partition_(status_partition(worker.pipeline().target())),
      config_(trying_once(config.offsets_producer)),
      producer_(worker.place_own("status writer"), config_, worker.pipeline().spec().costs, {{partition_.index}},
                *this),
      flushed_(host_.gate, std::move(on_flushed)) {}

void StatusWriter::write() {
  ++written_;
  on_room();
}

void StatusWriter::on_room() {
  if (sent_ == written_) return;
  const kafka::Records records{{partition_.key, sent_, written_ - sent_}, status_size, 1, host_.now(), host_.now()};
  sent_ += producer_.send(0, {records, 0, sent_});
}

void StatusWriter::on_acknowledged(const kafka::Piece& piece) {
  answered_ += piece.count();
  flushed_.set_now();
}

}  // namespace mirrorlab::mirror
