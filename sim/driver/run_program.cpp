#include "sim/driver/run_program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>

#include <cstdlib>
#include <list>

#include "isa/support/files.hpp"
#include "sim/driver/executable.hpp"
#include "sim/driver/process_gpu.hpp"
#include "sim/toolchain/process.hpp"

namespace gpusim::sim {
namespace {

std::filesystem::path executable_named(const std::string& name) {
  if (const std::optional<std::filesystem::path> found = find_program(name)) return *found;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(name, ignored))
    throw InputError(fmt::format("there is no program {}{}", name, suggest_file(name)));
  if (access(name.c_str(), X_OK) == 0) throw InputError(fmt::format("{0} is not on PATH; write ./{0}", name));
  throw InputError(fmt::format("{} is not executable; give the program that you have built", name));
}

std::string in_front_of(const char* variable, const std::string& first) {
  const char* rest = std::getenv(variable);
  return rest == nullptr || *rest == '\0' ? first : fmt::format("{}:{}", first, rest);
}

// An executable's RPATH comes before LD_LIBRARY_PATH, and a script may replace that, so runtimes are loaded beforehand.
std::map<std::string, std::string> variables_for(const ServerSocket& server, const std::filesystem::path& stand_ins,
                                                 const std::vector<std::string>& runtimes) {
  std::map<std::string, std::string> variables{{protocol::kSocketVariable, server.name()},
                                               {"LD_LIBRARY_PATH", in_front_of("LD_LIBRARY_PATH", stand_ins.string())}};
  std::vector<std::string> files;
  files.reserve(runtimes.size());
  for (const std::string& runtime : runtimes) files.push_back((stand_ins / runtime).string());
  if (!files.empty()) variables["LD_PRELOAD"] = in_front_of("LD_PRELOAD", fmt::to_string(fmt::join(files, ":")));
  // AddressSanitizer otherwise refuses to come second.
  variables["ASAN_OPTIONS"] = in_front_of("ASAN_OPTIONS", "verify_asan_link_order=0");
  return variables;
}

void serve_until_it_ends(const ChildProcess& child, const ServerSocket& server, ProgramRun& run) {
  std::list<ProcessGpu> gpus;
  for (std::vector<pollfd> waits;;) {
    waits = {{child.ended(), POLLIN}, {server.socket(), POLLIN}};
    for (const ProcessGpu& gpu : gpus) waits.push_back({gpu.socket(), POLLIN});
    if (poll(waits.data(), waits.size(), -1) <= 0) continue;
    if (waits[0].revents != 0) return;
    std::size_t index = 2;
    gpus.remove_if([&](ProcessGpu& gpu) {
      try {
        if (waits[index++].revents != 0) gpu.serve();
        return false;
      } catch (const Disconnected&) {
        return true;
      }
    });
    if (const std::optional<int> socket = waits[1].revents != 0 ? server.accept() : std::nullopt)
      gpus.emplace_back(run, *socket);
  }
}

}  // namespace

ExitStatus run_on_stand_ins(const std::vector<std::string>& command, const std::filesystem::path& stand_ins,
                            ProgramRun& run) {
  const std::filesystem::path executable = executable_named(command.at(0));
  const std::vector<std::string> runtimes = runtimes_of(executable, stand_ins, *run.options.arch);
  // The loader's lists have no way to quote their separators, so such a folder goes by another name.
  std::optional<TemporaryFolder> alias;
  std::filesystem::path folder = stand_ins;
  if (stand_ins.string().find_first_of(" :;$") != std::string::npos)
    std::filesystem::create_directory_symlink(stand_ins, folder = alias.emplace().path() / "runtime");
  const ServerSocket server;
  ChildProcess child(executable, command, variables_for(server, folder, runtimes));
  serve_until_it_ends(child, server, run);
  return child.wait();
}

}  // namespace gpusim::sim
