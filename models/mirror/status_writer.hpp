#pragma once

#include "models/clients/producer.hpp"
#include "models/pipeline/worker.hpp"

namespace mirrorlab::mirror {

// A worker's producer for Connect's status topic. It tries each write once.
class StatusWriter final : public clients::ProducerListener {
 public:
  StatusWriter(pipeline::Worker& worker, const settings::MirrorConfig& config, sim::Callback on_flushed);

  void write();
  [[nodiscard]] bool is_flushed() const { return answered_ == written_; }

  void on_acknowledged(const kafka::Piece& piece) override;
  void on_failed(const kafka::Piece& piece, const clients::SendError& /*error*/) override { on_acknowledged(piece); }
  void on_room() override;

 private:
  sim::Host& host_;
  const kafka::Partition& partition_;
  settings::ProducerConfig config_;
  clients::Producer producer_;
  sim::Timer flushed_;
  Count written_ = 0;
  Count sent_ = 0;
  Count answered_ = 0;
};

}  // namespace mirrorlab::mirror
