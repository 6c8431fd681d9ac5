#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"

// What the readers have to say about a user's settings. A simulation stops at the first thing that the real system
// would refuse, and `check` hears of them all.
namespace mirrorlab::settings {

enum class MirrorPart;

enum class Flaw {
  not_modelled,  // The real system has no quarrel with it.
  byte_order_mark,
  misread,
  trailing_comment,
  unknown_key,
  wrong_prefix,
  foreign_key,
  removed_key,
  newer_key,
  overridden,
  idle_setting,
  missing,
  bad_value,
  idempotence_conflict,
  timer_order,
  size_order,
  idempotence_off,
  capped_backoff,
  topic_filter,
  idle_flow,
  override_refused,
  changed_payload,
  misdirected,
};

struct Remark {
  Flaw flaw = Flaw::not_modelled;
  Location where;
  std::string cause;
  std::string fix;
  std::string meant_key;                 // What the line's writer was most likely after, without its prefixes,
  std::optional<MirrorPart> meant_part;  // and for which part of a mirror, if not the one that the line reaches.
  bool works_on_srm = false;
  bool is_fatal = false;
};

// Cheap to copy: it only points at its list.
class Remarks {
 public:
  // Each of these throws a refusal as InputError. The first drops the warnings.
  Remarks() = default;
  Remarks(std::vector<Diagnostic>& warnings) : warnings_(&warnings) {}

  explicit Remarks(std::vector<Remark>& all) : all_(&all) {}

  [[nodiscard]] Remarks only_refusals() const;

  void warn(Remark remark) const;
  // Where this returns, the caller goes on as best it can.
  void refuse(Remark remark) const;

 private:
  std::vector<Diagnostic>* warnings_ = nullptr;
  std::vector<Remark>* all_ = nullptr;
  bool warns_ = true;
};

}  // namespace mirrorlab::settings
