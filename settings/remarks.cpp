#include "settings/remarks.hpp"

#include <utility>

#include "settings/wording.hpp"

namespace mirrorlab::settings {

Remarks Remarks::only_refusals() const {
  auto quiet = *this;
  quiet.warns_ = false;
  return quiet;
}

void Remarks::warn(Remark remark) const {
  if (!warns_) return;
  if (warnings_ != nullptr) settings::warn(*warnings_, remark.where, remark.cause, remark.fix);
  if (all_ != nullptr) all_->push_back(std::move(remark));
}

void Remarks::refuse(Remark remark) const {
  if (all_ == nullptr) throw InputError(remark.where, remark.cause, remark.fix);
  remark.is_fatal = true;
  all_->push_back(std::move(remark));
}

}  // namespace mirrorlab::settings
