#include "replicator/live/spin_guard.hpp"

#include <poll.h>

#include <algorithm>
#include <atomic>

namespace mirrorlab::live {
namespace {

constexpr int fruitless_polls_allowed = 3;

thread_local bool is_guarded = false;
thread_local int fruitless_polls = 0;
std::atomic<Count> times_made_to_wait = 0;

}  // namespace

// These take the place of the C library's. The second is what a fortified librdkafka calls.
int guarded_poll(pollfd* sockets, nfds_t count, int millis) asm("poll");
int guarded_checked_poll(pollfd* sockets, nfds_t count, int millis, std::size_t room) asm("__poll_chk");

int guarded_poll(pollfd* sockets, nfds_t count, int millis) {
  const bool may_spin = is_guarded && millis == 0;
  if (may_spin && fruitless_polls >= fruitless_polls_allowed) {
    millis = 1;
    ++times_made_to_wait;
  }
  const timespec limit{millis / 1000, millis % 1000 * 1'000'000L};
  const int ready = ppoll(sockets, count, millis < 0 ? nullptr : &limit, nullptr);
  fruitless_polls = may_spin && ready == 0 ? std::min(fruitless_polls + 1, fruitless_polls_allowed) : 0;
  return ready;
}

int guarded_checked_poll(pollfd* sockets, nfds_t count, int millis, std::size_t /*room*/) {
  return guarded_poll(sockets, count, millis);
}

void guard_this_thread() { is_guarded = true; }

Count spins_broken() { return times_made_to_wait; }

}  // namespace mirrorlab::live
