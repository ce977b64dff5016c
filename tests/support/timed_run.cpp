#include "tests/support/timed_run.hpp"

#include <fstream>
#include <sstream>

#include "isa/front/text/parser.hpp"
#include "sim/config/load.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {

Result run_timed(const Input& input, const TimedOptions& options) {
  const Arch arch = load_arch(options.arch, options.settings);
  Build build = build_kernel(arch, input, {{.max_regs = options.max_regs}});
  Timing timing = simulate(arch, build, resolve_launch(input.program, input.launch), options.simulate);
  return {std::move(build), std::move(timing)};
}

Input from_isa(const std::string& text) {
  isa::ParsedIsa parsed = isa::parse_isa(text, "test.isa");
  return {std::move(parsed.program), parsed.launch.value()};
}

Input timed_case(const std::string& name, std::optional<isa::Dim3> grid) {
  return load_input(std::vector{data_file("corpus/timed/" + name + ".yaml")}, {.grid = grid});
}

std::vector<std::map<std::string, std::string>> read_table(const std::string& name) {
  std::ifstream file(data_file(name));
  std::string header;
  std::getline(file, header);
  std::vector<std::map<std::string, std::string>> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream names(header);
    std::istringstream cells(line);
    auto& row = rows.emplace_back();
    for (std::string column; std::getline(names, column, ',');) std::getline(cells, row[column], ',');
  }
  return rows;
}

}  // namespace gpusim::sim::testing
