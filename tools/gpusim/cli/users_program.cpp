#include "tools/gpusim/cli/users_program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/symbol_names.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/own_folders.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::cli {
namespace {

sim::ProgramOptions read_program_options(const Arguments& arguments) {
  if (arguments.files().empty()) throw InputError("a program is needed, as in `gpusim exec --arch h100 -- ./app`");
  const RunSettings settings = read_run_settings(arguments);
  if (!settings.arch && std::ranges::count(arguments.files(), "--arch") != 0)
    throw InputError("--arch must come before the program, since all that follows it is the program's own");
  return {std::make_shared<const sim::Arch>(load_arch(settings)), settings.build, settings.simulation};
}

}  // namespace

OptionGroup whole_program_options(std::initializer_list<std::string_view> without) {
  OptionGroup group = simulation_options().described();
  group.options.insert(group.options.begin(), compile_options().find("compiler")->option);
  std::erase_if(group.options, [&](const Option& option) { return std::ranges::count(without, option.name) != 0; });
  return group;
}

UsersProgram::UsersProgram(const Arguments& arguments, Console& console)
    : arguments_(arguments), console_(console), run_(read_program_options(arguments), *this) {}

sim::ExitStatus UsersProgram::run_to_its_end() {
  const sim::ExitStatus status = sim::run_on_stand_ins(arguments_.files(), stand_ins_folder(), run_);
  console_.end_status();
  if (status.signal != 0) console_.note(fmt::format("the program was ended by signal {}", status.signal));
  return status;
}

void UsersProgram::on_progress(const sim::ProgramProgress& progress) {
  console_.status([&] {
    return fmt::format("gpusim: {}, {} on the GPU; {:3.0f}% {} {}", report::counted_launches(progress.launches),
                       report::duration(run_.profile.microseconds()), 100 * progress.done, progress.verb,
                       report::printable(short_name(std::string(progress.symbol))));
  });
}

}  // namespace gpusim::cli
