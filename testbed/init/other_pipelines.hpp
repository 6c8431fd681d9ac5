#pragma once

#include "testbed/init/inputs.hpp"
#include "testbed/init/sheet.hpp"

// The keys of each kind of pipeline but a mirror. `topics` is YAML, as `to` and `from` take it.
namespace mirrorlab::init {

void write_cdc(Sheet& sheet, const ConfigFiles& files, const std::optional<std::string>& client,
               const std::string& topics);
void write_spark(Sheet& sheet, const Inputs& inputs, const std::string& topics);
void write_xdr(Sheet& sheet, const Inputs& inputs);
void write_xdr_load(Sheet& sheet, const Inputs& inputs);

}  // namespace mirrorlab::init
