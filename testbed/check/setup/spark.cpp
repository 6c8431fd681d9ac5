#include "testbed/check/setup/spark.hpp"

#include "testbed/check/setup/files.hpp"

namespace mirrorlab::check {

SparkSetup read_spark(FileSetup& files, const Options& /*options*/) {
  files.read_each(settings::FileKind::spark,
                  [](const File& file) { throw InputError({file.name}, "Spark's files cannot be checked yet", ""); });
  return {};
}

}  // namespace mirrorlab::check
