#pragma once

#include "settings/client_config.hpp"

namespace mirrorlab::clients {

enum class RetryBackoff {
  constant,
  redrawn,     // Doubles up to a cap, with jitter drawn afresh whenever the sender looks.
  drawn_once,  // Doubles with counted retries alone, in 32 bits, with jitter before the cap.
};

enum class Expiry {
  queue_age,      // Only a queued batch expires, by request.timeout.ms, and each retry restarts the clock.
  since_created,  // By the delivery timeout, wherever the batch is.
  by_message,     // Each queued message by its own deadline. A request in flight times out at its first message's.
};

// What an idempotent producer does when the broker has lost batches that it had acknowledged.
enum class OnSequenceGap { fail_batch, renumber, fail_producer };

enum class Refresh {
  paced,              // At once, but a back-off after the last; produce requests wait for it to leave.
  leader_query_late,  // A fixed time after an error, and at each scan while a leader is missing.
  leader_query,       // At once after an error, and at each scan.
};

enum class Prefetch {
  empty_partitions,  // Inside poll(), for the partitions with nothing buffered.
  empty_brokers,     // Inside poll(), for the brokers with nothing buffered.
  background,        // All the time, until the queue is full.
};

// How one range of a client's releases behaves, apart from its defaults.
struct Profile {
  // Connections and metadata.
  Refresh refresh = Refresh::paced;
  bool reconnect_backoff_counts_twice = false;  // It doubles when an attempt starts, and again when it fails.
  bool forgets_absent_brokers = true;
  bool rebootstraps = false;
  bool knows_leader_epochs = false;  // Ignores stale metadata.
  bool takes_leader_hints = false;
  Duration scan_period{};  // Timeouts are noticed only this often; zero means on time.

  // Producer.
  RetryBackoff retry_backoff = RetryBackoff::constant;
  bool new_leader_skips_backoff = false;
  bool unwritten_retries_are_free = false;  // NOT_LEADER, a request not wholly sent, a batch behind a failed one.
  Expiry expiry = Expiry::queue_age;
  OnSequenceGap on_sequence_gap = OnSequenceGap::fail_batch;
  bool new_epoch_awaits_quiet = false;  // No partition sends until every request has returned.
  bool pools_batches = true;            // Memory is counted in whole batches, sized by their compressed estimate.
  bool sleeps_past_timeouts = true;     // Nothing sets its alarm for a request's deadline.
  bool splits_large_batches = true;
  bool one_batch_a_request = false;
  bool builds_a_request_ahead = false;     // Beyond the in-flight limit, which is why one in flight keeps no order.
  Count idempotent_records_in_flight = 0;  // A partition sends only below this; zero: retries go one at a time.

  // Consumer.
  Prefetch prefetch = Prefetch::empty_partitions;
  bool detects_truncation = false;
  bool new_leader_ends_fetch_pause = false;
};

Profile profile_of(const settings::Client& client);

}  // namespace mirrorlab::clients
