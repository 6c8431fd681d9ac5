#pragma once

#include "base/units.hpp"

// While an idempotent producer has records in flight for a partition and more that are ready, librdkafka (2.0 to 2.14
// at least) polls its socket in a loop without waiting. Across a link that takes a whole core for each broker, and no
// setting prevents it. So this program stands between librdkafka and poll(), and makes such a loop wait for the answer.
namespace mirrorlab::live {

// From now on, a poll() of this thread that follows several fruitless ones waits up to a millisecond.
void guard_this_thread();

// How often a guarded thread has been made to wait.
Count spins_broken();

}  // namespace mirrorlab::live
