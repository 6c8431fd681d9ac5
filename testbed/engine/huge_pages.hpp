#pragma once

#include "experiment/scenario.hpp"

namespace mirrorlab::engine {

// Asks Linux for huge pages under the heap of a large run, which otherwise spends a fifth of its time on translating
// addresses. A small run would lose more by clearing them. It is only advice, so a refusal is ignored.
class HugePages {
 public:
  explicit HugePages(const Scenario& scenario);

  // Call now and then, to cover what the heap has grown by.
  void extend();

 private:
  char* advised_to_ = nullptr;  // Null in a small run.
};

}  // namespace mirrorlab::engine
