#pragma once

#include <sys/types.h>

#include <array>
#include <string>

#include "testbed/engine/channel.hpp"

namespace mirrorlab {

// For a host, such as Python, that does not lie beside the engine. Call it before the first run.
void find_engine_in(std::string folder);

// A running mirrorlab-engine. It ends, with any run in progress, when this object does.
class EngineProcess {
 public:
  EngineProcess() : EngineProcess(engine::Channel::open()) {}
  EngineProcess(const EngineProcess&) = delete;
  EngineProcess& operator=(const EngineProcess&) = delete;
  ~EngineProcess();

  [[nodiscard]] const engine::Channel& channel() const { return channel_; }

  // Ends it if it still runs, and says how it ended. Call it at most once.
  std::string stop();

 private:
  explicit EngineProcess(std::array<engine::Channel, 2> ends);

  engine::Channel channel_;
  pid_t id_;
};

}  // namespace mirrorlab
