#include "models/mirror/assignor.hpp"

#include <algorithm>
#include <vector>

namespace mirrorlab::mirror {
namespace {

void give_to_lightest(Shares& shares, core::TaskId task) {
  std::ranges::min_element(shares, {}, [](const auto& share) { return share.second.size(); })->second.insert(task);
}

void take_surplus(Shares& shares, int tasks) {
  const auto even = tasks / std::ssize(shares);
  auto with_one_more = tasks % std::ssize(shares);
  for (auto& [member, share] : shares) {
    const auto most = even + (std::ssize(share) > even && with_one_more-- > 0 ? 1 : 0);
    while (std::ssize(share) > most) share.erase(std::prev(share.end()));
  }
}

}  // namespace

Deal Assignor::deal(Instant now, const Shares& claims, int generation, int last_generation) {
  // Only a leader knows what went missing, so one that did not deal the last round has nothing to wait for.
  const bool is_new = generation_ != last_generation;
  if (is_new) dealt_.clear();
  std::vector<int> claimants(tasks_);
  for (const auto& [member, tasks] : claims) {
    for (const core::TaskId task : tasks) ++claimants[task];
  }
  Tasks lost = dealt_;
  std::erase_if(lost, [&](core::TaskId task) { return claimants[task] > 0; });

  Deal deal{.shares = claims, .leader_is_new = is_new};
  if (lost.empty() || !must_wait(now, claims)) {
    waits_until_.reset();
    lost.clear();
  } else if (!waits_until_) {
    waits_until_ = now + rebalance_delay_;
    deal.newly_waiting = static_cast<int>(lost.size());
  }
  deal.rejoin_at = waits_until_;

  // A task that runs twice is taken from both, and dealt again in the next round.
  for (auto& [member, share] : deal.shares)
    std::erase_if(share, [&](core::TaskId task) { return claimants[task] > 1; });
  if (!waits_until_) take_surplus(deal.shares, tasks_);
  for (core::TaskId task = 0; task < tasks_; ++task) {
    if (claimants[task] == 0 && !lost.contains(task)) give_to_lightest(deal.shares, task);
  }

  generation_ = generation;
  dealt_ = std::move(lost);
  members_.clear();
  for (const auto& [member, share] : deal.shares) {
    members_.insert(member);
    dealt_.insert(share.begin(), share.end());
  }
  return deal;
}

// Tasks wait for a member that has gone, even if its worker is back under a new id.
bool Assignor::must_wait(Instant now, const Shares& claims) const {
  if (waits_until_) return now < *waits_until_;
  return rebalance_delay_ > Duration{} &&
         !std::ranges::all_of(members_, [&](MemberId member) { return claims.contains(member); });
}

}  // namespace mirrorlab::mirror
