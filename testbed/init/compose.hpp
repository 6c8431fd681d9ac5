#pragma once

#include "testbed/init/inputs.hpp"

namespace mirrorlab::init {

struct Composition {
  std::string text;
  std::string table;  // To be saved beside it, unless empty.
  std::vector<Guess> guesses;
};

// Warns of each input that it has no use for. Throws InputError where a real program would not start on its files.
Composition compose(const Inputs& inputs, const Request& request, const std::string& table_name,
                    settings::Warnings& warnings);

}  // namespace mirrorlab::init
