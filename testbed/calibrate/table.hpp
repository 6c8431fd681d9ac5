#pragma once

#include <string>
#include <string_view>

#include "testbed/calibrate/measurement.hpp"

// Measurements as CSV, a row for each.
namespace mirrorlab::calibrate {

// Throws InputError, citing `file`.
Measurements read_table(std::string_view bytes, const std::string& file, settings::ClientFamily client);

std::string table_of(const Measurements& measurements);

}  // namespace mirrorlab::calibrate
