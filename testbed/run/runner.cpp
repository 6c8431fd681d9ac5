#include "testbed/run/runner.hpp"

#include <poll.h>

#include <chrono>

#include "experiment/result_json.hpp"
#include "testbed/run/engine_process.hpp"

namespace mirrorlab {
namespace {

using engine::Message;
using engine::MessageKind;

constexpr int longest_silence_millis = 200;

Message request_for(ScenarioSource source) {
  if (source.folder) read_scenario(source);
  return {MessageKind::request, {encode(source)}};
}

bool falls_silent(const engine::Channel& channel) {
  pollfd watched{channel.descriptor(), POLLIN, 0};
  return poll(&watched, 1, longest_silence_millis) <= 0;
}

Message await_answer(EngineProcess& process, const Runner::Progress& progress) {
  for (double simulated = 0;;) {
    // A run that stands still must be open to Ctrl-C and to a timeout too.
    while (progress && falls_silent(process.channel())) progress(simulated);
    auto message = process.channel().receive();
    if (!message) break;
    if (message->kind != MessageKind::progress) return std::move(*message);
    simulated = to_seconds(Duration{std::stoll(message->fields.at(0))});
    if (progress) progress(simulated);
  }
  throw RunError("mirrorlab-engine " + process.stop() + " before it answered");
}

Result result_in(const Message& answer) {
  const auto& fields = answer.fields;
  if (answer.kind == MessageKind::result) return result_from_json(fields.at(0));
  if (answer.kind != MessageKind::input_error) throw RunError(fields.at(0));
  throw InputError({fields.at(0), std::stoi(fields.at(1))}, fields.at(2), fields.at(3));
}

}  // namespace

Runner::Runner() = default;
Runner::Runner(Runner&& other) noexcept = default;
Runner& Runner::operator=(Runner&& other) noexcept = default;
Runner::~Runner() = default;

Result Runner::run(const ScenarioSource& source, const Progress& progress) {
  const auto began = std::chrono::steady_clock::now();
  const auto request = request_for(source);

  // Held here during the run, so that an exception ends the engine and its late answer is never taken for the next.
  auto process = std::move(engine_);
  if (!process || !process->channel().send(request)) {
    process = std::make_unique<EngineProcess>();
    process->channel().send(request);  // If this fails, so does the wait, which says why.
  }
  const auto answer = await_answer(*process, progress);
  engine_ = std::move(process);

  auto result = result_in(answer);
  result.run.wall_time = to_seconds(std::chrono::steady_clock::now() - began);
  return result;
}

}  // namespace mirrorlab
