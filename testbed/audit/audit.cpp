#include "testbed/audit/audit.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "base/error.hpp"
#include "base/prefetch.hpp"
#include "testbed/audit/pipeline.hpp"

namespace mirrorlab::audit {

// Passes what each partition commits to the lanes that begin or end there.
class Audit::State {
 public:
  explicit State(Schedule schedule) : schedule_(schedule) {}

  int add_pipeline(const PipelinePlan& plan) {
    ensure(!begun_, "pipelines are added to the audit before the first record");
    std::vector<const Source*> sources;
    sources.reserve(plan.lanes.size());
    for (const auto& lane : plan.lanes) {
      auto& source = partition(lane.source).source;
      if (!source) source = std::make_unique<Source>(schedule_);
      sources.push_back(source.get());
    }
    auto& pipeline = *pipelines_.emplace_back(std::make_unique<Pipeline>(plan, schedule_, sources));
    for (auto& lane : pipeline.lanes()) {
      partition(lane.plan().source).outgoing.push_back({&pipeline, &lane});
      partition(lane.plan().target).incoming.push_back({&pipeline, &lane});
    }
    return static_cast<int>(pipelines_.size()) - 1;
  }

  // Nothing depends on the audit until it is asked, so commits are counted several at a time, to prefetch for them.
  void committed(Instant now, const Stored& records) {
    begun_ = true;
    prefetch(partition(records.partition));
    uncounted_.push_back({now, records});
    if (uncounted_.size() == most_uncounted) catch_up();
  }

  void truncated(Instant now, PartitionKey key, Offset from) {
    catch_up();
    for (const auto& end : partition(key).incoming) {
      end.lane->truncated(now, from);
      end.pipeline->note_lag();
    }
  }

  Pipeline& pipeline(int number) {
    ensure(number >= 0 && number < std::ssize(pipelines_), "the audit is asked only about pipelines that it has");
    catch_up();
    return *pipelines_[static_cast<std::size_t>(number)];
  }

 private:
  struct LaneEnd {
    Pipeline* pipeline = nullptr;
    Lane* lane = nullptr;
  };
  struct Partition {
    std::unique_ptr<Source> source;  // If any lane begins here.
    boost::container::small_vector<LaneEnd, 1> outgoing;
    boost::container::small_vector<LaneEnd, 1> incoming;
  };
  struct Commit {
    Instant at;
    Stored records;
  };
  static constexpr std::size_t most_uncounted = 32;

  void catch_up() {
    boost::container::small_vector<const Lane*, most_uncounted> lanes;
    for (const Commit& commit : uncounted_) {
      const auto& here = partition(commit.records.partition);
      for (const auto& end : here.incoming) lanes.push_back(end.lane);
      for (const auto& end : here.outgoing) lanes.push_back(end.lane);
    }
    for (const Lane* lane : lanes) prefetch(*lane);
    for (const Lane* lane : lanes) lane->prefetch_parts();
    for (const Lane* lane : lanes) lane->prefetch_source_parts();
    for (const Commit& commit : uncounted_) count(commit.at, commit.records);
    uncounted_.clear();
  }

  void count(Instant now, const Stored& records) {
    const auto& here = partition(records.partition);
    for (const auto& end : here.incoming) end.lane->committed(now, records);
    if (!here.source) return;
    const Count fresh = here.source->admit(records);
    for (const auto& end : here.outgoing) {
      end.lane->produced(now, fresh);
      end.pipeline->note_lag();
    }
    if (here.source->appends().crowded()) here.source->coarsen(now, first_waiting(here));
  }

  Partition& partition(PartitionKey key) {
    ensure(key >= 0, "partitions are numbered from 0");
    const auto index = static_cast<std::size_t>(key);
    if (index >= partitions_.size()) partitions_.resize(index + 1);
    return partitions_[index];
  }

  static Rank first_waiting(const Partition& partition) {
    Rank first = partition.source->ranks().count();
    for (const auto& end : partition.outgoing) first = std::min(first, end.lane->copies().first_missing());
    return first;
  }

  Schedule schedule_;
  std::vector<Partition> partitions_;
  std::vector<std::unique_ptr<Pipeline>> pipelines_;
  std::vector<Commit> uncounted_;
  bool begun_ = false;
};

Audit::Audit(Schedule schedule) : state_(std::make_unique<State>(schedule)) {}
Audit::~Audit() = default;

int Audit::add_pipeline(const PipelinePlan& plan) { return state_->add_pipeline(plan); }

void Audit::committed(Instant now, const Stored& records) { state_->committed(now, records); }

void Audit::truncated(Instant now, PartitionKey partition, Offset from) { state_->truncated(now, partition, from); }

Reading Audit::sample(Instant now, int pipeline) { return state_->pipeline(pipeline).sample(now); }

Findings Audit::conclude(Instant now, int pipeline, const std::vector<Outstanding>& outstanding,
                         std::optional<FaultWindow> faults) const {
  return state_->pipeline(pipeline).conclude(now, outstanding, faults);
}

}  // namespace mirrorlab::audit
