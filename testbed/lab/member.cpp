#include "testbed/lab/member.hpp"

#include <algorithm>

namespace mirrorlab::lab {

Member::Member(const Bench& bench, std::string name, int site, std::function<Words()> command)
    : bench_(bench), name_(std::move(name)), site_(site), command_(std::move(command)) {}

Member::News Member::poll() {
  if (!process_) {
    if (!is_meant_to_be_up()) return {};
    std::string file_name = name_;
    std::ranges::replace(file_name, '/', '-');
    process_ = bench_.network.start(site_, file_name, command_());
  }
  News news;
  news.ended = !process_->running();
  news.lines = process_->new_lines();
  if (!news.ended) return news;
  dead_ = !ending_;
  if (dead_) news.died = process_->last_words();
  former_lives_ = usage();
  process_.reset();
  ending_ = false;
  return news;
}

void Member::end(int signal) {
  keep_down();
  if (!process_) return;
  process_->usage();
  process_->signal(signal);
  ending_ = true;
}

void Member::release() {
  --kept_down_;
  dead_ = false;
}

void Member::freeze() {
  if (frozen_++ == 0 && process_) process_->signal(SIGSTOP);
}

void Member::thaw() {
  if (--frozen_ == 0 && process_) process_->signal(SIGCONT);
}

void Member::tell(std::string_view line) const {
  ensure(process_ != nullptr, "only a member that runs is told anything");
  process_->tell(line);
}

Usage Member::usage() {
  if (!process_) return former_lives_;
  const Usage present = process_->usage();
  return {former_lives_.cpu + present.cpu, std::max(former_lives_.resident_peak, present.resident_peak)};
}

}  // namespace mirrorlab::lab
