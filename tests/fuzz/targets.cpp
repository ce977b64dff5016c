#include "tests/fuzz/targets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/front/ptx/ptx.hpp"
#include "isa/front/sass/import.hpp"
#include "isa/front/text/object.hpp"
#include "isa/front/text/parser.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/support/files.hpp"
#include "isa/support/symbol_names.hpp"
#include "sim/analyse/formula.hpp"
#include "sim/config/load.hpp"
#include "sim/input/argument_option.hpp"
#include "sim/input/binary_input.hpp"
#include "sim/input/launch_file.hpp"
#include "sim/input/npy.hpp"
#include "sim/input/parameter_names.hpp"
#include "sim/input/staging.hpp"
#include "sim/run/simulate.hpp"
#include "sim/toolchain/binaries.hpp"
#include "sim/toolchain/code_objects.hpp"
#include "sim/toolchain/compiler_report.hpp"
#include "sim/toolchain/debug_info.hpp"
#include "sim/toolchain/process.hpp"
#include "sim/toolchain/ptx_text.hpp"
#include "sim/toolchain/source_flags.hpp"
#include "tests/support/random/trial.hpp"

namespace gpusim::test {
namespace {

// Longer programs only slow the fuzzer down.
constexpr std::size_t kMostInstructionsToRun = 300;
constexpr std::uint64_t kMostInstructionsExecuted = 20'000;

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw InternalError(otherwise);
}

std::size_t instruction_count(const isa::Program& program) {
  std::size_t count = 0;
  for (const isa::Function& function : program.functions) {
    for (const isa::Block& block : function.blocks) count += block.instructions.size();
  }
  return count;
}

// A buffer for whatever could be a pointer, and a small number for the rest.
sim::LaunchPlan small_launch(const isa::Function& kernel) {
  isa::LaunchSpec spec{kernel.name, isa::Dim3{2}, kernel.directives.required_block.value_or(isa::Dim3{40}), 512};
  for (const isa::Parameter& parameter : kernel.parameters) {
    const bool is_pointer = parameter.bytes == 8 && !is_float(parameter.type);
    spec.arguments.push_back(
        sim::parse_argument(fmt::format("a{}{}", spec.arguments.size(), is_pointer ? ":u32[16384]" : "=5")));
  }
  return sim::resolve_launch({.functions = {kernel}}, spec);
}

void run_briefly(const sim::Arch& arch, const sim::Build& build, const sim::LaunchPlan& launch) {
  sim::simulate(arch, build, launch,
                {.mode = sim::RunMode::Full,
                 .execution = {.max_instructions = kMostInstructionsExecuted, .print = [](std::string_view) {}}});
}

// What a reader accepts must also compile and run, or be refused.
void run_first_kernel(isa::Program program, std::size_t choice) {
  const auto kernel = std::ranges::find_if(program.functions, &isa::Function::is_kernel);
  if (kernel == program.functions.end() || instruction_count(program) > kMostInstructionsToRun) return;
  const sim::LaunchPlan launch = small_launch(*kernel);
  const isa::LaunchSpec spec{kernel->name, launch.grid, launch.block, launch.shared_bytes};
  const auto own = std::ranges::find_if(trial_archs(), [&](const sim::Arch& arch) {
    return program.allocated && arch.target.name == program.allocated->arch;
  });
  const sim::Arch& arch = own != trial_archs().end() ? *own : trial_archs()[choice % trial_archs().size()];
  sim::BuildOptions options{{.check = true}};
  if (!program.allocated && choice % 5 < 2) options.compile.max_regs = 16;
  const sim::Input input = sim::link_sources({{std::move(program)}, spec});
  run_briefly(arch, sim::build_kernel(arch, input, options), launch);
}

template <class Action>
void allowing_messages(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    require(*error.what() != '\0', "a refusal has no message");
  } catch (const KernelFault& fault) {
    require(*fault.what() != '\0', "a fault has no message");
  }
}

}  // namespace

void try_isa(std::string_view bytes) {
  allowing_messages([&] {
    const std::string text = decode_text(bytes, "a.isa");
    isa::ParsedIsa parsed = text.starts_with("%%") ? isa::parse_object(text, "a.gobj") : isa::parse_isa(text, "a.isa");
    isa::print_isa(parsed.program, parsed.launch);
    if (parsed.launch) allowing_messages([&] { sim::resolve_launch(parsed.program, *parsed.launch); });
    run_first_kernel(std::move(parsed.program), bytes.size());
  });
}

void try_ptx(std::string_view bytes) {
  allowing_messages([&] { run_first_kernel(isa::parse_ptx(decode_text(bytes, "a.ptx"), "a.ptx"), bytes.size()); });
}

void try_sass(std::string_view bytes) {
  allowing_messages([&] {
    const auto text = std::make_shared<const std::string>(decode_text(bytes, "a.sass"));
    const isa::sass::Disassembly module = isa::sass::parse_disassembly(*text, "a.sass");
    isa::Program program = isa::sass::declare_kernels(module);
    if (program.functions.empty()) return;
    const sim::LaunchPlan launch = small_launch(program.functions[0]);
    const isa::LaunchSpec spec{program.functions[0].name, launch.grid, launch.block, launch.shared_bytes};
    static const std::array archs{sim::load_arch("v100"), sim::load_arch("rtx4090"), sim::load_arch("h100")};
    const sim::Arch& arch = archs[std::clamp(module.sm / 10 - 7, 0, 2)];
    const sim::Input input = sim::link_sources(
        {{std::move(program)}, spec, {}, {.built = text, .built_file = "a.sass", .has_only_machine_code = true}});
    run_briefly(arch, sim::build_kernel(arch, input, {.compiler = sim::Compiler::Real}), launch);
  });
}

void try_amdgcn(std::string_view bytes) {
  allowing_messages([&] {
    const auto text = std::make_shared<const std::string>(decode_text(bytes, "a.s"));
    isa::Program program = sim::declare_amdgcn(*text, "a.s");
    if (program.functions.empty()) return;
    const sim::LaunchPlan launch = small_launch(program.functions[0]);
    const isa::LaunchSpec spec{program.functions[0].name, launch.grid, launch.block, launch.shared_bytes};
    static const std::array archs{sim::load_arch("mi100"), sim::load_arch("mi250x"), sim::load_arch("mi300x"),
                                  sim::load_arch("rx7900xtx")};
    const sim::Arch& arch = *std::find_if(archs.begin(), archs.end() - 1, [&](const sim::Arch& one) {
      return text->find(one.machine_code) != std::string::npos;
    });
    const sim::Input input = sim::link_sources(
        {{std::move(program)}, spec, {}, {.built = text, .built_file = "a.s", .has_only_machine_code = true}});
    run_briefly(arch, sim::build_kernel(arch, input), launch);
  });
  if (!bytes.starts_with("__CLANG")) return;
  static const sim::TemporaryFolder folder;
  write_file(folder.path() / "a.co", bytes);
  allowing_messages([&] { sim::extract_code_objects(folder.path() / "a.co", "gfx942"); });
}

void try_flags(std::string_view bytes) {
  const std::string text(bytes);
  allowing_messages([&] {
    // A file of options could be any file of this machine.
    std::vector<std::string> words = sim::split_command(text);
    std::erase_if(words,
                  [](const std::string& word) { return word.starts_with("-optf") || word.starts_with("--opt"); });
    sim::SourceFlags flags;
    sim::add_flags(flags, words, "project");
    sim::ptxas_flags(flags);
  });
  const auto lines = [](const std::string& ptx) { return std::ranges::count(ptx, '\n'); };
  require(lines(sim::with_directives(sim::with_target(text, "sm_90"), "k", ".maxnreg 32")) == lines(text),
          "an edit moved the lines of PTX");
}

void try_report(std::string_view bytes) {
  static const sim::Arch arch = sim::load_arch("mi300x");
  allowing_messages([&] {
    for (const sim::ReportedKernel& kernel : sim::parse_compiler_report(bytes, "a.log"))
      isa::occupancy(arch.target, with_padding(arch.target, {256, kernel.vgprs, kernel.agprs}, kernel.padding));
  });
  sim::ptx_for_gpu(bytes, 90);
}

void try_npy(std::string_view bytes) {
  sim::NpyArray array;
  allowing_messages([&] { array = sim::parse_npy(bytes, "a.npy"); });
  const std::vector<std::uint8_t> contents(array.bytes.begin(), array.bytes.end());
  const sim::NpyArray again = sim::parse_npy(sim::format_npy(array.type, contents), "b.npy");
  require(again.type == array.type && again.bytes == array.bytes, "an array changed when it was written and read");
}

void try_launch(std::string_view bytes) {
  static const sim::TemporaryFolder folder;
  static const isa::Program program = [] {
    const std::array<std::uint64_t, 4> pieces{isa::kBufferBase, 16, isa::kBufferBase + 32, 16};
    const std::span rows(reinterpret_cast<const std::uint8_t*>(pieces.data()), sizeof pieces);
    write_file(folder.path() / "pieces.npy", sim::format_npy(isa::Type::U64, rows));
    write_file(folder.path() / "contents.npy", sim::format_npy(isa::Type::U8, rows));
    return isa::parse_ptx(
        ".version 8.0 .target sm_80 .address_size 64 .global .u32 g[4]; .const .u32 c[4];"
        ".entry k(.param .u64 p, .param .align 8 .b8 s[16]) { ret; }",
        "k.ptx");
  }();
  allowing_messages([&] {
    const std::string text = decode_text(bytes, "a.yaml");
    // A path could lead to any file of this machine.
    if (text.find_first_of("/\\") != std::string::npos) return;
    const sim::Input input =
        sim::link_sources({{program}, sim::parse_launch_file(text, folder.path() / "a.yaml", {"k.ptx"}).launch});
    const sim::LaunchPlan plan = sim::resolve_launch(input.program, input.launch);
    sim::StagedBuffers staged = sim::stage_buffers(plan);
    sim::stage_module(plan,
                      sim::build_kernel(trial_archs()[0], input, {.compiler = sim::Compiler::BuiltIn}).compiled.program,
                      staged.context);
  });
}

void try_declaration(std::string_view bytes) {
  sim::parameter_names(bytes, 1, "k");
  sim::fields_of_type(bytes);
  demangled("__nv_static_" + std::string(bytes.substr(0, 64)));
  if (!bytes.starts_with("\177ELF")) return;
  static const sim::TemporaryFolder folder;
  write_file(folder.path() / "a.o", bytes);
  const sim::DeclaredKernel kernel =
      sim::read_declared_kernel(folder.path() / "a.o", "k").value_or(sim::DeclaredKernel());
  for (const sim::DeclaredParameter& parameter : kernel.parameters) {
    std::uint64_t end = 0;
    for (const sim::Field& field : parameter.fields) {
      require(field.offset >= end && field.bytes != 0 && field.end() <= parameter.bytes, "a field is out of its place");
      end = field.end();
    }
  }
}

void try_formula(std::string_view bytes) {
  allowing_messages([&] {
    const sim::Formula formula(std::string(bytes), "--restrict");
    const sim::Bindings bindings{{"x", "64"}, {"y", "-9223372036854775808"}, {"r", "0.5"}, {"s", "float"}};
    const bool holds = formula.holds(bindings);
    require(holds || formula.whole(bindings, INT64_MIN, INT64_MAX) == 0, "a formula is false, but not zero");
  });
}

void try_program(std::string_view bytes) {
  Choices choices(0, bytes);
  const sim::Arch& arch = trial_archs()[choices() % trial_archs().size()];
  isa::CompileOptions options = random_options(choices);
  Trial trial(random_program(choices));
  trial.separate_some_functions(choices);
  const std::string listing = isa::print_isa(trial.compile_at_least(arch, options).program);
  const sim::Input input = sim::link_sources({{isa::parse_isa(listing, "allocated.isa").program}, trial.launch_spec()});
  const sim::Build build = sim::build_kernel(arch, input);
  if (build.occupancy.blocks_per_sm == 0) return;

  static const sim::TemporaryFolder folder;
  const sim::Dump dump{"out", folder.path() / "out.npy"};
  const sim::Timing timing = sim::simulate(arch, build, trial.launch(), {.mode = sim::RunMode::Full, .dumps = {dump}});
  const std::string output = sim::read_npy(dump.file).bytes;
  require(timing.wave_instructions > 0 && trial.is_expected(std::as_bytes(std::span(output))),
          fmt::format("on {} this program computes something else than the interpreter:\n{}\n{}", arch.target.name,
                      trial.text(), listing));
}

}  // namespace gpusim::test
