#include "testbed/lab/meters.hpp"

#include <fmt/core.h>

#include <fstream>

namespace mirrorlab::lab {

Meters::Meters(std::vector<Member*> members, std::string stat_file)
    : members_(std::move(members)),
      stat_file_(std::move(stat_file)),
      ticks_at_start_(machine_ticks()),
      ticks_(ticks_at_start_) {
  for (Member* member : members_) cpu_at_start_.push_back(member->usage().cpu);
}

Meters::Ticks Meters::machine_ticks() const {
  constexpr int columns = 8;
  constexpr int idle_column = 3;  // The next one is waiting for a disk.
  constexpr int stolen_column = 7;
  std::ifstream stat(stat_file_);
  std::string name;
  stat >> name;
  Ticks ticks;
  Count count = 0;
  for (int column = 0; column < columns && stat >> count; ++column) {
    ticks.all += count;
    if (column == idle_column || column == idle_column + 1) ticks.idle += count;
    if (column == stolen_column) ticks.stolen = count;
  }
  return ticks;
}

void Meters::poll(Instant now) {
  if (now < Instant{(seconds_ + 1) * 1s}) return;
  ++seconds_;
  const Ticks before = std::exchange(ticks_, machine_ticks());
  if (20 * (ticks_.idle - before.idle) < ticks_.all - before.all) ++busy_seconds_;
}

void Meters::add_to(Result& result) {
  Table table{"lab.processes"};
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const Usage usage = members_[index]->usage();
    table.rows.push_back({{"process", members_[index]->name()},
                          {"cpu_time", to_seconds(usage.cpu - cpu_at_start_[index])},
                          {"resident_peak", usage.resident_peak}});
  }
  result.tables.push_back(std::move(table));
  const Count all = ticks_.all - ticks_at_start_.all;
  if (const Count stolen = ticks_.stolen - ticks_at_start_.stolen; 20 * stolen > all) {
    result.warnings.push_back(
        fmt::format("this virtual machine's host withheld {}% of its cores' time, so rates and times may show that and "
                    "not Kafka's limits",
                    100 * stolen / all));
  }
  if (4 * busy_seconds_ <= seconds_) return;
  result.warnings.push_back(
      fmt::format("this machine's cores were over 95% busy in {} of {} seconds, so rates and times may show its limits "
                  "and not Kafka's",
                  busy_seconds_, seconds_));
}

}  // namespace mirrorlab::lab
