#pragma once

#include <functional>
#include <memory>

#include "experiment/result.hpp"
#include "experiment/source.hpp"

namespace mirrorlab {

class EngineProcess;

// Simulates scenarios, one at a time, in a mirrorlab-engine that it starts on first use and then keeps. The engine is
// the file that MIRRORLAB_ENGINE names, or else the one beside this program. For concurrent runs, give each thread
// its own Runner.
class Runner {
 public:
  using Progress = std::function<void(double simulated_seconds)>;

  Runner();
  Runner(Runner&& other) noexcept;
  Runner& operator=(Runner&& other) noexcept;
  ~Runner();

  // Throws InputError or RunError, and can be used again after either. `progress` is called five to ten times a
  // second, even if the simulation stands still, and may throw to abandon the run.
  //
  // A source with a `folder` is first read here, to gather its files. In a loop, read it once and clear `folder`.
  Result run(const ScenarioSource& source, const Progress& progress = {});

 private:
  std::unique_ptr<EngineProcess> engine_;
};

}  // namespace mirrorlab
