#pragma once

#include <initializer_list>

#include "settings/formats/node.hpp"
#include "settings/remarks.hpp"
#include "settings/setting.hpp"

// The maps of formats that, unlike a scenario, let slips pass.
namespace mirrorlab::settings {

// Puts `member` in place of the one with its key, and warns of the loser.
void replace_member(Node& map, Node member, Remarks remarks);

// A member, unless it is absent or null. `map` may be null. Throws InputError if the member is of another kind.
const Node* member_of(const Node* map, std::string_view key, Node::Kind kind);

// Of a scalar member.
Entry entry_of(const Node& member);

// Warns of each member that is not among `fields`. `what` names the map, as in "spec.mirrors[0]".
void warn_of_strays(const Node& map, std::string_view what, std::initializer_list<std::string_view> fields,
                    Remarks remarks);

// A map of Kafka's keys. Throws InputError if a value is a list or a map, and leaves out one that is null.
Entries config_entries(const Node* map, Remarks remarks);

}  // namespace mirrorlab::settings
