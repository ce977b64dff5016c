// Several launches in one Context, as a whole program makes them.
#include <gmock/gmock.h>

#include <cstring>

#include "isa/front/text/parser.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/link/placement.hpp"
#include "sim/config/load.hpp"
#include "sim/run/simulate.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Each kernel reaches other symbols, in another order, so addresses that were a kernel's own would disagree.
constexpr std::string_view kModule = R"(
global first: u32 = 5
global counter: u32 = 100
global chosen: u64
constant unused: u32 = 1
constant step: u32 = 3

function twice(x: u32) -> u32 {
    y = add.u32 x, x
    return y
}
function square(x: u32) -> u32 {
    y = mul.u32 x, x
    return y
}

kernel advance() {
    n = load.global.u32 [counter]
    s = load.const.u32 [step]
    n = add.u32 n, s
    store.global.u32 [counter], n
}
kernel report(out: u64) {
    f = load.global.u32 [first]
    n = load.global.u32 [counter]
    store.global.u32 [out], f
    store.global.u32 [out + 4], n
}
kernel choose(which: u32) {
    p = cmp.eq.u32 which, 0
    f = select.b64 p, &twice, &square
    store.global.u64 [chosen], f
}
kernel apply(out: u64) {
    f = load.global.u64 [chosen]
    y:u32 = call f, 7
    store.global.u32 [out], y
}
kernel increment(data: u64) {
    i = mov.u32 %block.x
    x = load.global.u32 [data + i*4]
    x = add.u32 x, 1
    store.global.u32 [data + i*4], x
}
kernel take(out: u64) {
    p = malloc 64
    store.global.u64 [out], p
}
)";

class Modules : public ::testing::TestWithParam<std::string> {
 protected:
  struct Loaded {
    isa::Program program;
    ModuleId id;
  };

  Loaded load() {
    isa::Program program = isa::parse_isa(kModule, "module.isa").program;
    isa::place_symbols(program, bases_);
    bases_ = isa::bases_after(program, bases_);
    const ModuleId id = context_.load(program);
    return {std::move(program), id};
  }

  Build build(const Loaded& module, const std::string& kernel) const {
    return build_kernel(arch_, {module.program, {.kernel = kernel, .block = isa::Dim3{1}}});
  }

  Timing launch(const Build& kernel, ModuleId module, std::uint64_t argument, std::uint32_t blocks = 1,
                const SimulateOptions& options = {}) {
    Launch launch{{blocks}, {1}, 0, std::vector<std::uint8_t>(sizeof argument), module};
    std::memcpy(launch.parameters.data(), &argument, sizeof argument);
    return simulate(arch_, kernel, context_, launch, options);
  }
  void launch(const Loaded& module, const std::string& kernel, std::uint64_t argument = 0) {
    launch(build(module, kernel), module.id, argument);
  }

  std::vector<std::uint32_t> words(std::uint64_t address, std::size_t count) const {
    std::vector<std::uint32_t> values(count);
    std::memcpy(values.data(), context_.bytes_to_read(address, 4 * count).data(), 4 * count);
    return values;
  }

  Arch arch_ = load_arch(GetParam());
  Context context_;
  isa::SymbolBases bases_;
  std::uint64_t out_ = context_.allocate({"out", isa::Type::U32, 2});
};

TEST_P(Modules, KeepTheirVariablesFromKernelToKernel) {
  const Loaded module = load();
  launch(module, "advance");
  const auto step = std::ranges::find(module.program.variables, "step", &isa::Variable::name);
  context_.copy_to_device(Context::address_of(module.id, *step), std::array<std::uint8_t, 1>{20});
  launch(module, "advance");
  launch(module, "report", out_);
  EXPECT_THAT(words(out_, 2), ElementsAre(5, 123));
}

TEST_P(Modules, DoNotShareVariables) {
  const Loaded one = load();
  const Loaded other = load();
  launch(other, "advance");
  launch(one, "report", out_);
  EXPECT_THAT(words(out_, 2), ElementsAre(5, 100));
  launch(other, "report", out_);
  EXPECT_THAT(words(out_, 2), ElementsAre(5, 103));
  isa::Program stranger = one.program;
  for (isa::Variable& variable : stranger.variables) variable.name += "_too";
  EXPECT_THAT(message_of<InputError>([&] { context_.load(stranger); }), HasSubstr("loaded before"));
}

TEST_P(Modules, LetOneKernelCallWhatAnotherPointedTo) {
  load();
  const Loaded module = load();
  launch(module, "choose", 0);
  launch(module, "apply", out_);
  EXPECT_EQ(words(out_, 1)[0], 14);

  // The listing holds the functions' addresses too.
  launch(module, "choose", 1);
  const std::string listing = isa::print_isa(build(module, "apply").compiled.program);
  launch({isa::parse_isa(listing, "allocated.isa").program, module.id}, "apply", out_);
  EXPECT_EQ(words(out_, 1)[0], 49);
}

TEST_P(Modules, KeepTheHeap) {
  const Loaded module = load();
  launch(module, "take", out_);
  const std::uint32_t first = words(out_, 1)[0];
  launch(module, "take", out_);
  EXPECT_EQ(words(out_, 1)[0], first + 64);
}

TEST_P(Modules, RunEachBlockOnceHoweverTheLaunchIsTimed) {
  constexpr std::uint32_t kBlocks = 20'000;
  const Loaded module = load();
  const Build kernel = build(module, "increment");
  const std::uint64_t data = context_.allocate({"data", isa::Type::U32, kBlocks});

  EXPECT_EQ(launch(kernel, module.id, data, kBlocks, {.mode = RunMode::Sampled}).mode, RunMode::Sampled);
  EXPECT_THAT(words(data, kBlocks), Each(0));
  launch(kernel, module.id, data, kBlocks, {.mode = RunMode::Sampled, .needs_memory = true});
  launch(kernel, module.id, data, kBlocks, {.mode = RunMode::Full, .threads = 2});
  launch(kernel, module.id, data, kBlocks, {.mode = RunMode::Functional});
  EXPECT_THAT(words(data, kBlocks), Each(3));
}

INSTANTIATE_TEST_SUITE_P(Gpus, Modules, ::testing::Values("h100", "mi100"));

}  // namespace
}  // namespace gpusim::sim::testing
