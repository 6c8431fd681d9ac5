#pragma once

#include "models/spark/context.hpp"

namespace mirrorlab::spark {

// An executor's garbage collector. It runs whenever garbage fills the free heap, and its work grows with what is live.
// Some kinds stop the executor for all of that work, and others do most of it on a core beside the tasks.
class Collector {
 public:
  Collector(Context& context, sim::Host& host);
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  ~Collector();

  void make_garbage(Count records, Bytes payload, Bytes live);
  [[nodiscard]] bool pausing() const { return pause_timer_.armed(); }

 private:
  [[nodiscard]] double pause_share() const;

  Context& context_;
  sim::Host& host_;
  Bytes garbage_ = 0;
  sim::Thread background_;
  sim::Timer pause_timer_;
};

}  // namespace mirrorlab::spark
