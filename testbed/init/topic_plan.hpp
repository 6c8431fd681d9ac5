#pragma once

#include "testbed/init/fleet.hpp"
#include "testbed/init/sheet.hpp"

namespace mirrorlab::init {

// The topics of a new scenario's source cluster, and the loads on them.
class TopicPlan {
 public:
  // With no `fleet`, there is one topic called `example`. With `through`, the loads go into that cdc pipeline.
  TopicPlan(const Fleet* fleet, std::string cluster, std::string example, std::optional<std::string_view> through);

  // As `into`, `to` and `from` take them.
  [[nodiscard]] std::string all_topics() const;
  [[nodiscard]] bool has_own_loads() const;

  // The text of a table that the scenario needs beside it, if it needs one.
  [[nodiscard]] std::string table() const;

  void write_topics(Sheet& sheet, const std::string& table_name, int brokers) const;
  void write_loads(Sheet& sheet) const;

 private:
  [[nodiscard]] bool uses_users_table() const { return fleet_ != nullptr && fleet_->table && !through_; }
  [[nodiscard]] bool is_listed() const;
  void write_topic(Sheet& sheet, const FleetTopic& topic) const;

  const Fleet* fleet_;
  std::string cluster_;
  std::string example_;
  std::optional<std::string_view> through_;
};

}  // namespace mirrorlab::init
