#include "tools/gpusim/cli/all_commands.hpp"

#include "tools/gpusim/cli/archs_command.hpp"
#include "tools/gpusim/cli/capture_command.hpp"
#include "tools/gpusim/cli/compare_command.hpp"
#include "tools/gpusim/cli/compile_command.hpp"
#include "tools/gpusim/cli/completion_command.hpp"
#include "tools/gpusim/cli/diff_command.hpp"
#include "tools/gpusim/cli/examples_command.hpp"
#include "tools/gpusim/cli/exec_command.hpp"
#include "tools/gpusim/cli/init_command.hpp"
#include "tools/gpusim/cli/link_command.hpp"
#include "tools/gpusim/cli/occupancy_command.hpp"
#include "tools/gpusim/cli/run_command.hpp"
#include "tools/gpusim/cli/study_command.hpp"
#include "tools/gpusim/cli/sweep_command.hpp"

namespace gpusim::cli {

std::vector<Command> all_commands() {
  return {run_command(),  sweep_command(),   exec_command(),     capture_command(),   study_command(),
          diff_command(), compile_command(), compare_command(),  link_command(),      occupancy_command(),
          init_command(), archs_command(),   examples_command(), completion_command()};
}

}  // namespace gpusim::cli
