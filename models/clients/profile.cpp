#include "models/clients/profile.hpp"

#include <array>

namespace mirrorlab::clients {
namespace {

using enum settings::ClientFamily;

struct Change {
  settings::ClientFamily family;
  Version since;
  void (*apply)(Profile&);
};

void become_librdkafka(Profile& profile) {
  profile.refresh = Refresh::leader_query_late;
  profile.reconnect_backoff_counts_twice = true;
  profile.forgets_absent_brokers = false;
  profile.scan_period = 1s;
  profile.unwritten_retries_are_free = true;
  profile.expiry = Expiry::by_message;
  profile.on_sequence_gap = OnSequenceGap::fail_producer;
  profile.new_epoch_awaits_quiet = true;
  profile.pools_batches = false;
  profile.sleeps_past_timeouts = false;
  profile.splits_large_batches = false;
  profile.one_batch_a_request = true;
  profile.builds_a_request_ahead = true;
  profile.idempotent_records_in_flight = 5;
  profile.prefetch = Prefetch::background;
}

// Each release that changed a policy. Profile's own defaults are the Java client before 2.1.
constexpr auto changes = std::to_array<Change>({
    {java, {2, 1}, [](Profile& p) { p.expiry = Expiry::since_created; }},
    {java, {2, 2}, [](Profile& p) { p.knows_leader_epochs = true; }},
    {java, {2, 3}, [](Profile& p) { p.detects_truncation = true; }},
    {java, {2, 5}, [](Profile& p) { p.on_sequence_gap = OnSequenceGap::renumber; }},
    {java, {3, 6, 1}, [](Profile& p) { p.new_leader_skips_backoff = true; }},
    {java, {3, 7}, [](Profile& p) { p.retry_backoff = RetryBackoff::redrawn; }},
    {java, {3, 7}, [](Profile& p) { p.takes_leader_hints = true; }},
    {java, {4, 0}, [](Profile& p) { p.rebootstraps = true; }},
    {java, {4, 0}, [](Profile& p) { p.prefetch = Prefetch::empty_brokers; }},

    {librdkafka, {0, 0}, become_librdkafka},
    {librdkafka, {2, 1}, [](Profile& p) { p.knows_leader_epochs = p.detects_truncation = true; }},
    {librdkafka, {2, 3}, [](Profile& p) { p.retry_backoff = RetryBackoff::drawn_once; }},
    {librdkafka, {2, 3}, [](Profile& p) { p.refresh = Refresh::leader_query; }},
    {librdkafka, {2, 5}, [](Profile& p) { p.takes_leader_hints = true; }},
    {librdkafka, {2, 10}, [](Profile& p) { p.forgets_absent_brokers = p.rebootstraps = true; }},
    {librdkafka, {2, 10}, [](Profile& p) { p.new_leader_ends_fetch_pause = true; }},
});

}  // namespace

Profile profile_of(const settings::Client& client) {
  Profile profile;
  for (const Change& change : changes) {
    if (change.family == client.family && change.since <= client.version) change.apply(profile);
  }
  return profile;
}

}  // namespace mirrorlab::clients
