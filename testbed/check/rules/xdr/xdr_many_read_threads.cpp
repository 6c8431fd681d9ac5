#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {
namespace {

constexpr int most_without_remark = 32;

}  // namespace

extern const Rule xdr_many_read_threads{
    .code = "XDR019",
    .summary = "so many read threads rarely help",
    .why =
        "The default of 4 is enough unless the threads are busy and cores are spare. All of them share one reader "
        "of the log, 10,000 reads in flight, and the cores that serve clients.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Directive* line : setup.xdr.lines("xdr-read-threads")) {
        if (line->number() <= most_without_remark) continue;
        findings.note(place_of(*line),
                      "more threads help only while xdr_read_active_avg_pct is high and cores are spare",
                      "check the saved output of asinfo -v statistics/xdr, and add threads in steps");
      }
    }};

}  // namespace mirrorlab::check
