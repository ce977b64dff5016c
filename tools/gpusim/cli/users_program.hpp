// What `exec` and `capture` share.
#pragma once

#include <initializer_list>

#include "sim/driver/run_program.hpp"
#include "tools/gpusim/cli/arguments.hpp"
#include "tools/gpusim/cli/console.hpp"

namespace gpusim::cli {

// Those options of a run that bear on a whole program, less the ones named.
OptionGroup whole_program_options(std::initializer_list<std::string_view> without = {});

// The program that the arguments name, with what it does shown on the console.
class UsersProgram final : public sim::ProgramListener {
 public:
  UsersProgram(const Arguments& arguments, Console& console);
  UsersProgram(const UsersProgram&) = delete;
  UsersProgram& operator=(const UsersProgram&) = delete;
  ~UsersProgram() override { console_.end_status(); }

  sim::ProgramRun& run() { return run_; }
  sim::ExitStatus run_to_its_end();

  void on_error(std::string_view message) override { console_.error(message); }
  void on_note(std::string_view message) override { console_.note(message); }
  void on_progress(const sim::ProgramProgress& progress) override;

 private:
  const Arguments& arguments_;
  Console& console_;
  sim::ProgramRun run_;
};

}  // namespace gpusim::cli
