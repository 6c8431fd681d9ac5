#pragma once

#include <optional>
#include <vector>

#include "experiment/spark_stats.hpp"
#include "models/kafka/records.hpp"
#include "models/spark/block_store.hpp"

namespace mirrorlab::spark {

// A block as the driver knows it. A holder may have lost it since.
struct BlockRef {
  BlockId id = 0;
  Bytes size = 0;
  std::vector<int> holders;
  Count records = 0;
  Bytes payload = 0;
};

// One life of one executor.
struct ExecutorId {
  int index = -1;
  int life = 0;
};

// The input of one task of a batch's first stage: a range of offsets, or a receiver's block.
struct Split {
  int lane = 0;
  Offset from = 0;
  std::optional<BlockRef> block;
  bool logged = false;  // The block is also in the write-ahead log.
  int receiver = 0;

  Count records = 0;
  Bytes payload = 0;                 // These two are known of a range once a task has read it.
  std::vector<kafka::Piece> pieces;  // A piece's `source` is its lane.
  ExecutorId shuffled_by;
};

struct Batch {
  // How far a task of an output operation got.
  struct Output {
    int task = 0;
    Count records = 0;
  };

  std::int64_t number = 0;
  BatchRecord& record;
  std::vector<Split> splits;
  std::vector<std::optional<BlockRef>> cached;  // By task of the last stage.
  std::vector<Output> written;                  // By tasks that ended well.
  std::vector<kafka::Piece> repeated;           // Written by tasks whose work was then done again.
};

}  // namespace mirrorlab::spark
