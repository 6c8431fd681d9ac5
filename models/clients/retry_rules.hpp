#pragma once

#include <string>

#include "base/random.hpp"
#include "experiment/diagnosis.hpp"
#include "models/clients/accumulator.hpp"

// When a producer tries a batch again, and when it gives up.
namespace mirrorlab::clients {

struct SendError {
  Budget spent = Budget::none;
  std::string text;
};

enum class Retry { never, counted, free };

class RetryRules {
 public:
  RetryRules(const settings::ProducerConfig& config, const Profile& profile) : config_(config), profile_(profile) {}

  [[nodiscard]] Retry after(kafka::Error error, bool was_sent) const;
  // Starts the batch's back-off.
  void begin_wait(OpenBatch& batch, Retry retry, Instant now, Random& random) const;
  // When the back-off ends, by this draw of the jitter.
  [[nodiscard]] Instant wait_ends(const OpenBatch& batch, int leader_epoch, double jitter) const;
  [[nodiscard]] bool redraws(const OpenBatch& batch) const {
    return batch.retrying && profile_.retry_backoff == RetryBackoff::redrawn;
  }

  [[nodiscard]] Instant expires_queued(const OpenBatch& batch, bool full) const;
  [[nodiscard]] Instant expires_in_flight(const OpenBatch& batch) const;

  [[nodiscard]] SendError refused(const OpenBatch& batch, Retry retry) const;
  [[nodiscard]] SendError expired(const OpenBatch& batch, Instant now) const;
  [[nodiscard]] SendError no_room(bool has_metadata) const;
  [[nodiscard]] SendError too_large(Bytes size) const;

 private:
  const settings::ProducerConfig& config_;
  const Profile& profile_;
};

}  // namespace mirrorlab::clients
