#include "testbed/check/setup/xdr.hpp"

#include "testbed/check/setup/files.hpp"

namespace mirrorlab::check {

XdrSetup read_xdr(FileSetup& files, const Options& /*options*/) {
  const auto refuse = [](const File& file) {
    throw InputError({file.name}, "Aerospike's files cannot be checked yet", "");
  };
  files.read_each(settings::FileKind::aerospike, refuse);
  files.read_each(settings::FileKind::xdr_statistics, refuse);
  return {};
}

}  // namespace mirrorlab::check
