// What a user is told about a mistake, an ambiguous form or a file past a limit.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/user_files.hpp"

namespace gpusim::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

struct Mistake {
  std::string from, to;
  std::string place;  // line:column
  std::string advice;
};

void expect_refusals(const std::string& name, const std::vector<Mistake>& mistakes) {
  const UserFiles files;
  for (const Mistake& mistake : mistakes) {
    std::string text = UserFiles::example(name);
    ASSERT_THAT(text, HasSubstr(mistake.from));
    files.write(name, text.replace(text.find(mistake.from), mistake.from.size(), mistake.to));
    const Outcome outcome = files.run(UserFiles::command_for(name));
    EXPECT_EQ(outcome.status, 2) << mistake.to.substr(0, 80);
    EXPECT_THAT(outcome.log,
                AllOf(HasSubstr("~" + name + ":" + mistake.place), HasSubstr(mistake.advice), HasSubstr("^")));
  }
}

std::string times(std::size_t count, const std::string& piece) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

std::string alias_bomb() {
  std::string text = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 10; ++level) {
    text += fmt::format("a{0}: &a{0} [{1}]\n", level, times(10, fmt::format("*a{}, ", level - 1)));
  }
  return text;
}

TEST(Mistakes, InAnIsaFile) {
  expect_refusals("scale.isa", {{"add.f32", "ad.f32", "12:17", "did you mean 'add'?"},
                                {"max_regs", "max_reg", "7:23", "did you mean 'max_regs'?"},
                                {"= 32", "= 32, MAX_REGS = 8", "7:38", "given twice"},
                                {"grid 4", "grid 1,024", "3:10", "could be one number or two"},
                                {"v, v", "v, 1,024", "12:17", "1,024 could be one number or two"},
                                {"v, v", "v, 1 / 1e3", "12:30", "write a point"},
                                {"v, v", "v, 1e60", "12:28", "too large for f32"},
                                {"1024", "1 KB", "1:17", "1 KiB or 1e3"},
                                {"block 256", "block 2048", "4:11", "1 to 1024 threads"},
                                {"launch scale", "launch scal", "2:8", "did you mean 'scale'?"},
                                {"init = iota", "init = iota\nn: u32 = 4", "2:1", "takes 1 arguments"},
                                {"v, v", "v，v", "12:26", "only looks like ','"}});
}

TEST(Mistakes, InPtx) {
  expect_refusals("fill.ptx", {{"mov.u32", "mvo.u32", "12:5", "did you mean 'mov'?"},
                               {"st.global", "st.globl", "16:9", "did you mean 'global'?"},
                               {"1000000", "1,000", "13:25", "1,000 could be one number or two"},
                               {"1000000", "1.5", "13:23", "takes a whole number"},
                               {"%r1, 1000000", "%rd1, 1000000", "13:18", "'%rd1' holds 64 bits"},
                               {"add.u32 %r3", "add.u32 %rd2", "13:13", "'%rd2' holds 64 bits"},
                               {"n)", "n) .maxnreg 32 .maxnreg 64", "4:66", "given twice"},
                               {"n)", "n) .maxntid 1,024", "4:63", "1,024 could be one number or two"},
                               {".shared", ".shard", "9:5", "did you mean '.shared'?"},
                               {"65536", "64KB", "9:22", "with no unit"},
                               {"65536", "64 KiB", "9:22", "write 65536"},
                               {"mov.u32", "MOV.U32", "12:5", "write 'mov.u32'"},
                               {"ret;\n}\n", std::string("ret;\n}\n\0", 8), "19:1", "ends in a zero byte"},
                               {"[n];", "[n]", "12:5", "expected ',' or ';'"}});
}

TEST(Mistakes, ThatShowOnlyWhenTheKernelIsBuilt) {
  expect_refusals("scale.isa",
                  {{"launch", "constant a: u8[40000]\nconstant b: u8[40000]\nlaunch", "3:10", "with 'b'"},
                   {"    i =", "local a: u8[1 MiB]\nstore.local.u8 [a + %thread.x], 1\ni =", "8:7", "limit is 524288"},
                   {"grid 4", "grid 4\nshared_bytes 1 MiB", "8:8", "scale cannot launch on h100"}});
  const UserFiles files;
  files.write("wide.isa",
              "\nkernel k(p: ptr) { at = mad_wide.u32 %thread.x, 32, p; {a, b, c, d} = load.global.u64 "
              "[at]\nstore.global.u64 [at + 64], {d, c, b, a} }");
  EXPECT_THAT(files.run("compile ~wide.isa --arch toy --max-regs 8").log,
              AllOf(HasSubstr("~wide.isa:2:56"), HasSubstr("too few")));
  files.write("one.isa", "global total: u32\n");
  files.write("two.isa", "\nglobal total: u32\n");
  for (const std::string command : {"compile", "link"}) {
    EXPECT_THAT(files.run(command + " ~scale.isa ~one.isa ~two.isa --arch h100").log,
                AllOf(HasSubstr("~two.isa:2:8"), HasSubstr("defined twice: in ~one.isa and in ~two.isa")));
  }
  EXPECT_THAT(files.run("compile ~one.isa --arch h100").log,
              HasSubstr("~one.isa:1:1: the program has no kernel; expected"));
  EXPECT_THAT(files.run("compile ~./scale.isa ~scale.isa --arch h100").log,
              AllOf(HasSubstr("~scale.isa:7:8"), HasSubstr("this file is given twice")));
  files.write("helper.ptx", ".version 8.0\n.target sm_80\n.address_size 64\n.visible .func helper() { ret; }\n");
  EXPECT_THAT(files.run("compile ~helper.ptx --arch h100").log,
              AllOf(HasSubstr("~helper.ptx:4:16: the program has no kernel"), HasSubstr("^")));
}

TEST(Mistakes, SayWhatWouldRun) {
  const UserFiles files;
  files.write("call.isa", "function f(a: u32) -> u32\nkernel k(x: ptr) { b = call f, 1; store.global.u32 [x], b }\n");
  files.write("f.isa", "function f(a: u64, b: u32) -> u32 { return b }\n");
  EXPECT_THAT(files.run("compile ~call.isa ~f.isa --arch h100").log, HasSubstr("it takes (b64, b32), not (b32)"));
  files.write("f.isa", "function f(a: u32) -> u64 { return 1 }\n");
  EXPECT_THAT(files.run("compile ~call.isa ~f.isa --arch h100").log, HasSubstr("it returns (b64), not (b32)"));
  files.write("f.isa", "function helper() {}\nkernel k() { call helpr }\n");
  EXPECT_THAT(files.run("compile ~f.isa --arch h100").log, HasSubstr("did you mean 'helper'?"));
  expect_refusals("scale.isa", {{"add.f32", "div.u16x2", "12:13", "its type may be "}});
}

TEST(Mistakes, GroupedThousandsAreExplainedOnce) {
  const UserFiles files;
  files.write("k.isa", "function f(a: u32) {}\nkernel k() { call f, 1,024 }\n");
  EXPECT_THAT(files.run("compile ~k.isa --arch h100").log, HasSubstr("^\n  1,024 could be one number or two"));
  for (const auto& [from, to] : {std::pair("grid: 2", "grid: [1,024]"), std::pair("value: 7", "value: 7,000"),
                                 std::pair("count: 1024", "count: 1,024")}) {
    files.write("fill.yaml", UserFiles::replaced(kFillLaunch, from, to));
    EXPECT_THAT(files.run("run ~fill.yaml --arch h100").log, AllOf(HasSubstr("1_024"), ::testing::EndsWith("^\n")));
  }
}

TEST(Mistakes, AFunctionWhereAKernelWasMeant) {
  const UserFiles files;
  files.write("k.isa",
              "launch k { grid 1; block 32 }\nfunction far()\nfunction near() {}\nfunction k() { call far }\n");
  EXPECT_THAT(files.run("run ~k.isa --arch h100").log, HasSubstr("error: ~k.isa:4:10: the program has no kernel"));
  files.write("k.isa", "function far()\nfunction near() { call far }\n");
  EXPECT_THAT(files.run("compile ~k.isa --arch h100").log, HasSubstr("error: ~k.isa:2:10: the program has no kernel"));
}

TEST(Mistakes, AFaultPointsIntoTheLine) {
  const UserFiles files;
  files.write("far.isa", UserFiles::replaced(kScaleIsa, "store.global.f32 [x + i*4]",
                                             "w = mov.f32 v; store.global.f32 [x + 8192]"));
  EXPECT_THAT(files.run("run ~far.isa --arch h100").log, HasSubstr("~far.isa:17:20: "));
  files.write("fill.cu", "if (i < n) out[i] = n;\n");
  files.write("fill.ptx", UserFiles::replaced(kFillPtx, "@%p st.global.u32 [%rd2+1024]",
                                              ".loc 1 1 12\n@%p st.global.u32 [%rd2+8192]") +
                              ".file 1 \"" + files.path("fill.cu") + "\"\n");
  EXPECT_THAT(files.run("run ~fill.yaml --arch h100").log,
              AllOf(HasSubstr("~fill.cu:1:12: "), HasSubstr("out[i] = n;")));
  std::filesystem::remove(files.path("fill.cu"));
  for (const std::string command : {"run ~fill.yaml", "run ~one.isa ~fill.yaml", "link ~one.isa ~fill.yaml"}) {
    files.write("one.isa", "global total: u32\n");
    EXPECT_THAT(files.run(command + " --arch h100").log,
                AllOf(HasSubstr("~fill.cu:1:12: "), HasSubstr("~fill.ptx:17:1: "), HasSubstr("[%rd2+8192]")));
  }
}

TEST(Mistakes, AReadPastTheParametersIsBlamedOnItsLoad) {
  const UserFiles files;
  files.write("fill.ptx", UserFiles::replaced(kFillPtx, "[n]", "[n+4]"));
  for (const std::string arch : {"h100", "mi100"})
    EXPECT_THAT(files.run("run ~fill.yaml --arch " + arch).log, HasSubstr("~fill.ptx:11:5: ")) << arch;
}

TEST(Mistakes, ASuffixThatIsNotCarriedOutIsRefused) {
  const UserFiles files;
  const auto run_with = [&](const std::string& opcode) {
    files.write("k.isa", UserFiles::replaced(kScaleIsa, "add.f32", opcode));
    return files.run("run ~k.isa --arch h100 --mode functional");
  };
  for (const std::string opcode : {"mul.i32.sat", "add.i32.relu", "mul.f32.satfinite", "add.f32.rna", "mul.f32.i32",
                                   "mul.f32.shared", "mul.f32.volatile", "add.i32.rz"}) {
    const Outcome outcome = run_with(opcode);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.log,
                HasSubstr(fmt::format("~k.isa:12:17: '{}' would not do what '{}'", opcode, opcode.substr(7))));
  }
  for (const std::string opcode : {"add.i32.sat", "max.i32.relu", "mul.f32.rz.ftz.sat", "min.f32.nan"})
    EXPECT_EQ(run_with(opcode).log, "") << opcode;
}

TEST(Mistakes, AnIntegerForAnUndeclaredFunctionsFloatIsRefused) {
  const UserFiles files;
  files.write("f.isa", "function f(a: f32) {}\n");
  const auto log_of = [&](const std::string& text) {
    files.write("k.isa", text);
    return files.run("compile ~k.isa ~f.isa --arch h100").log;
  };
  EXPECT_THAT(log_of("kernel k() { call f, 2 }"), HasSubstr("error: ~k.isa:1:22: this file does not declare 'f'"));
  EXPECT_EQ(log_of("kernel k() { call f, 2:f32; call f, 2.0 }"), "");
  EXPECT_EQ(log_of("function f(a: f32)\nkernel k() { call f, 2 }"), "");
}

TEST(Mistakes, AShapeThatTheGpuRefusesIsRefused) {
  const UserFiles files;
  const auto log = [&](const std::string& options) { return files.run("compile ~scale.isa " + options).log; };
  EXPECT_THAT(log("--arch h100 --block 1,1,65"), HasSubstr("error: h100 would refuse this launch: a block's z"));
  EXPECT_THAT(log("--arch h100 --grid 1,65536"), HasSubstr("at most 65535, not 65536"));
  EXPECT_THAT(log("--arch c2050 --grid 65536"), HasSubstr("a grid's x"));
  EXPECT_THAT(log("--arch mi100 --block 256 --grid 16777216"), HasSubstr("along one axis"));
  EXPECT_EQ(log("--arch h100 --block 1,1,64 --grid 65536,65535"), "");
  EXPECT_EQ(log("--arch mi100 --block 256 --grid 1,65536"), "");
}

TEST(Mistakes, AnOptionThatChangesNothingIsNoted) {
  EXPECT_THAT(UserFiles().run("link ~scale.isa --arch h100 --link lto").log, HasSubstr("compares all the modes"));
}

TEST(Mistakes, InALaunchFile) {
  expect_refusals("fill.yaml", {{"grid", "gird", "4:1", "did you mean 'grid'?"},
                                {"schema: 1", "schema：1", "1:7", "only looks like ':'"},
                                {"grid: 2", "grid: 2\nGrid: 4", "5:1", "given twice"},
                                {"grid: 2", "grid: 1,024", "4:7", "could be one number or two"},
                                {"block: 256", "block: 4096", "5:8", "1 to 1024 threads"},
                                {"kernel: fill", "kernel: fil", "3:9", "did you mean 'fill'?"},
                                {"fill.ptx", "fil.ptx", "2:10", "did you mean 'fill.ptx'?"},
                                {"fill.ptx", "slow.yaml", "2:10", "ends in .isa, .ptx"},
                                {"  - {name: n, type: u32, value: 7}\n", "", "6:1", "takes 2 arguments"},
                                {"type: u32, value", "type: u64, value", "10:5", "has 8 bytes"},
                                {"value: 7", "value: -7", "10:26", "from 0 to 4294967295"},
                                {"value: 7", "value: 7,000", "10:35", "a comma ends a value"},
                                {"value: 7}", "value: 7", "10:5", "needs a closing '}'"},
                                {"count: 1024", "count: 1024\n    init: iota\n    start: 5e9", "11:5", "to 4294967295"},
                                {"count: 1024", "count: 4K", "9:5", "4 KiB or 4e3"},
                                {"    count", "\tcount", "9:2", "line 8 mix tabs and spaces"},
                                {"    count", "\u00A0   count", "9:1", "only looks like a space"},
                                {"    count", "   count", "9:4", "check its indent"},
                                {"fill.ptx", R"("C:\my\fill.ptx")", "2:", "single quotes"},
                                {"schema: 1", "schema: 3\nnovelty: 1", "1:9", "install a newer one"}});
}

TEST(Mistakes, InAnArchitecture) {
  expect_refusals("slow.yaml", {{"latency: 400", "latancy: 400", "4:3", "did you mean 'l2.latency'?"},
                                {"name: slow", "L2.latency: 5", "4:3", "given twice, first on line 2"},
                                {"400", "-400", "4:12", "from 1 to 1000000"},
                                {"name: slow", "vgprs: {granule: 0}", "2:18", "from 1 to"},
                                {"65536", "64 KB", "5:10", "64 KiB or 64e3"},
                                {"name: slow", "clock_mhz: 1,5", "2:12", "a fraction takes a point"},
                                {"h100", "gfx980", "1:10", "did you mean 'gfx90"},
                                {"extends", "extend", "1:1", "did you mean 'extends'?"},
                                {"400", "4000", "4:12", "dram.latency must be at least l2.latency"},
                                {"65536", "50", "5:10", "at least line_bytes"},
                                {"h100", "h101", "1:10", "did you mean 'h100'?"},
                                {"h100", "slow.yaml", "1:10", "in a circle"},
                                {"extends: h100\n", "", "1:1", "'extends: h100' supplies every key"},
                                {"name: slow", "---\nname: slow", "3:1", "remove the '---'"},
                                {"name: slow", "format: 2", "2:9", "install a newer one"}});
}

TEST(Mistakes, InAStudy) {
  expect_refusals("study.yaml", {{"[128, 256]", "2048", "3:8", "1 to 1024 threads"},
                                 {"block: [128, 256]", "kernel: scal", "3:9", "did you mean 'scale'?"},
                                 {"block: [128, 256]", "max_regs: 32,64", "3:11", "[32,64]"},
                                 {"block: [128, 256]", "disable: inlinning", "3:10", "did you mean 'inlining'?"},
                                 {"block: [128, 256]", "max_regs:\n  - 32\n  - 4o", "5:5", "'4o'"},
                                 {"block", "blok", "3:1", "did you mean 'block'?"},
                                 {"[128, 256]", "[128, 9:1]", "3:14", "a range rises"},
                                 {"[128, 256]", "[1,024]", "3:8", "could be one number or two"},
                                 {"300", "300\n  L2.latency: 400", "6:3", "given twice"},
                                 {"arch: h100\n", "", "1:1", "'arch' is missing"},
                                 {"[128, 256]", "1:1024\ngrid: 1:2000", "4:7", "may have 1000000"},
                                 {"arch: h100", "format: 2", "2:9", "install a newer one"}});
}

TEST(Mistakes, OnTheCommandLine) {
  const UserFiles files;
  const auto log = [&](const std::string& options) { return files.run("run ~scale.isa --arch h100 " + options).log; };
  EXPECT_THAT(log("--set l2.latency=300 --set L2.latency=400"), HasSubstr("given twice"));
  EXPECT_THAT(log("--arg x,start=1 --arg x,start=2"), HasSubstr("given twice"));
  EXPECT_THAT(log("-D COUNT=1024 -D count=2048"), HasSubstr("given twice"));
  EXPECT_THAT(log("--dot cfg=~a --dot cfg=~b"), HasSubstr("given twice"));
  EXPECT_THAT(files.run("sweep ~scale.isa --arch h100 -D COUNT=1,024").log, HasSubstr("one number or two"));
  EXPECT_THAT(log("--block 2048"), HasSubstr("--block: a block has 1 to 1024 threads"));
  EXPECT_THAT(log("--grid 1e9,1e9"), HasSubstr("--grid: a grid has 1 to 2^48 blocks"));
  EXPECT_THAT(log("--dry-run"), HasSubstr("belongs to `study`"));
}

TEST(Mistakes, InOneOutputLeaveNoOther) {
  const UserFiles files;
  const Outcome outcome = files.run("run ~scale.isa --arch h100 --dot cfg=~cfg.dot --dump x=~missing/x.npy");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.log, HasSubstr("cannot write ~missing/x.npy"));
  EXPECT_FALSE(std::filesystem::exists(files.path("cfg.dot")));
  EXPECT_THAT(files.run("run ~scale.isa --arch ~slow.yaml --html ~slow.yaml").log, HasSubstr("would overwrite"));
  EXPECT_THAT(files.run("run ~scale.isa --arch h100 --html - --trace -").log, HasSubstr("would overwrite"));
  EXPECT_EQ(files.run("link ~scale.isa --arch h100 --mode functional --svg ~modes.svg").out, "");
}

TEST(Mistakes, NeverCostAFileThatAnInputNames) {
  const UserFiles files;
  files.write("outer.isa", "include \"scale.isa\"\n");
  EXPECT_THAT(files.run("compile ~outer.isa --arch h100 -o ~scale.isa").log, HasSubstr("would overwrite"));
  EXPECT_THAT(files.run("run ~fill.yaml --arch h100 --dump out=~fill.ptx").log, HasSubstr("would overwrite"));
  EXPECT_EQ(std::filesystem::file_size(files.path("scale.isa")), kScaleIsa.size());
  EXPECT_EQ(std::filesystem::file_size(files.path("fill.ptx")), kFillPtx.size());
}

TEST(Mistakes, InTheOrderOfArguments) {
  const UserFiles files;
  files.write("k.isa", "kernel k(rows: u32, columns: u32) {\n}\n");
  EXPECT_THAT(files.run("~k.isa --arch h100 --grid 1 --block 1 --arg columns=7 --arg rows=3").log,
              HasSubstr("stands where parameter 'rows' does"));
}

TEST(Limits, OfYaml) {
  for (const std::string name : {"fill.yaml", "slow.yaml", "study.yaml"}) {
    const std::string first_line = UserFiles::example(name).substr(0, UserFiles::example(name).find('\n') + 1);
    expect_refusals(name, {{first_line, alias_bomb(), "6:", "too many values"},
                           {first_line, "a: " + times(40, "[") + times(40, "]") + "\n", "1:", "32 levels"},
                           {first_line, "a: &a [*a]\n", "1:8", "inside what it names"}});
    const UserFiles files;
    files.write(name, "#" + std::string(std::size_t{8} << 20, '-'));
    EXPECT_THAT(files.run(UserFiles::command_for(name)).log, HasSubstr("over the limit of 8 MiB"));
  }
}

TEST(Limits, OfPrograms) {
  expect_refusals("scale.isa", {{"const", "macro again() { again() }\nagain()\nconst", "1:", "at most 100 deep"},
                                {"1024", times(300, "(") + "1" + times(300, ")"), "1:", "at most 200 deep"},
                                {"break", times(300, "loop {") + times(300, "}"), "14:", "at most 200 deep"},
                                {"COUNT]", "1e12]", "5:12", "at most 384 GiB"}});
  expect_refusals("fill.ptx", {{"ret;", times(300, "{") + times(300, "}"), "17:", "more than 200 deep"}});
}

TEST(Limits, OfAllBuffersTogether) {
  const UserFiles files;
  std::string parameters = "p: ptr";
  std::string options = " --arg u8[6e10]";
  for (int i = 0; i < 9; ++i) {
    parameters += ", p" + std::to_string(i) + ": ptr";
    options += " --arg u8[6e10]";
  }
  files.write("wide.isa", "kernel wide(" + parameters + ") {\n}\n");
  EXPECT_THAT(files.run("~wide.isa --arch h100 --grid 1 --block 1" + options).log, HasSubstr("at most 512 GiB"));
}

TEST(Limits, OfCycles) {
  const Outcome outcome = UserFiles().run("run ~scale.isa --arch h100 --max-cycles 100");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, HasSubstr("--max-cycles"));
}

}  // namespace
}  // namespace gpusim::cli
