#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "replicator/core/config.hpp"
#include "settings/values.hpp"
#include "testbed/init/sheet.hpp"

// What stands in for what the files do not say.
namespace mirrorlab::init {

// A default for each setting that the model needs and that a placeholder hides.
settings::Entries stand_ins(const settings::Catalogue& catalogue, Version version, const settings::Assignments& given);

// As a map of the sheet, if there is anything to put in it.
void write_settings(Sheet& sheet, std::string_view map, const settings::Entries& known,
                    const settings::Entries& stand_ins);

// `given`, or the first of the candidates that `attempt` reads with the fewest warnings. If it can read none, this
// throws what it threw for the first.
Stated best_fit(const std::optional<std::string>& given, const std::vector<std::string>& candidates,
                const std::function<void(const std::string&, settings::Warnings&)>& attempt);

// A name that the rules select, if one can be made of their patterns.
std::optional<std::string> topic_for(const core::TopicRules& rules);

}  // namespace mirrorlab::init
