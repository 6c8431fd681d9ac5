#pragma once

#include <array>
#include <string_view>

// The fields of a KafkaMirrorMaker2 that stand for a key of Kafka's, and beat that key in `config`.
namespace mirrorlab::settings {

struct StrimziField {
  std::string_view name;
  std::string_view key;
};

// Of an item of spec.mirrors. Of two for one key, the later wins.
inline constexpr std::array<StrimziField, 6> strimzi_mirror_fields{{
    {"topicsPattern", "topics"},
    {"topicsBlacklistPattern", "topics.exclude"},
    {"topicsExcludePattern", "topics.exclude"},
    {"groupsPattern", "groups"},
    {"groupsBlacklistPattern", "groups.exclude"},
    {"groupsExcludePattern", "groups.exclude"},
}};

// Of spec.target, which must have them all.
inline constexpr std::array<StrimziField, 4> strimzi_target_fields{{
    {"groupId", "group.id"},
    {"configStorageTopic", "config.storage.topic"},
    {"statusStorageTopic", "status.storage.topic"},
    {"offsetStorageTopic", "offset.storage.topic"},
}};

}  // namespace mirrorlab::settings
