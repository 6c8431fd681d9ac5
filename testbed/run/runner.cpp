#include "testbed/run/runner.hpp"

#include <chrono>

#include "experiment/result_json.hpp"
#include "testbed/run/engine_process.hpp"

namespace mirrorlab {
namespace {

using engine::Message;
using engine::MessageKind;

Message request_for(ScenarioSource source) {
  if (source.folder) read_scenario(source);
  return {MessageKind::request, {encode(source)}};
}

Message await_answer(EngineProcess& process, const Runner::Progress& progress) {
  while (auto message = process.channel().receive()) {
    if (message->kind != MessageKind::progress) return std::move(*message);
    if (progress) progress(to_seconds(Duration{std::stoll(message->fields.at(0))}));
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
