#include "cli/command.hpp"

namespace mirrorlab::cli {

// Each is defined in the file of its name.
Command run_command();
Command budget_command();
Command check_command();
Command sweep_command();
Command init_command();
Command plan_command();
Command list_command();
Command show_command();
Command replicate_command();
Command compare_command();
Command calibrate_command();

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      run_command(),  budget_command(), check_command(),     init_command(),    sweep_command(),     plan_command(),
      list_command(), show_command(),   replicate_command(), compare_command(), calibrate_command(),
  };
  return all;
}

}  // namespace mirrorlab::cli
