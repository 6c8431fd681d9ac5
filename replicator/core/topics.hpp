#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "replicator/core/config.hpp"

namespace mirrorlab::core {

enum class Selection { copied, not_included, excluded, internal, cycle };

// MirrorMaker 2's topic filter and naming policy.
class TopicPolicy {
 public:
  // The patterns must have passed pattern_problem().
  explicit TopicPolicy(TopicRules rules);

  [[nodiscard]] Selection select(std::string_view topic) const;
  [[nodiscard]] std::string remote_name(std::string_view topic) const;

 private:
  struct Patterns;
  TopicRules rules_;
  std::shared_ptr<const Patterns> patterns_;
};

// Why a topic pattern cannot be used, if it cannot.
std::optional<std::string> pattern_problem(std::string_view pattern);

}  // namespace mirrorlab::core
