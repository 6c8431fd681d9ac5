#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <type_traits>

namespace mirrorlab::runs {

// Runs `body` in a process of its own, since SimGrid allows each only one platform, and returns its value.
template <typename Body>
auto forked(Body body) {
  using Value = decltype(body());
  static_assert(std::is_trivially_copyable_v<Value>);
  auto* shared =
      static_cast<Value*>(mmap(nullptr, sizeof(Value), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    [&]() noexcept { *shared = body(); }();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0) << "the child process failed";
  const Value value = *shared;
  munmap(shared, sizeof(Value));
  return value;
}

}  // namespace mirrorlab::runs
