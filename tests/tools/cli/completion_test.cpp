// Tab completion: what the program offers, and that each shell's script passes it on.
#include "tools/gpusim/cli/completion.hpp"

#include <gmock/gmock.h>

#include "isa/support/files.hpp"
#include "sim/toolchain/process.hpp"
#include "tests/support/program.hpp"

namespace gpusim::cli {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Words = std::vector<std::string>;

Words offered(const Words& words) {
  Words found;
  for (const Candidate& candidate : complete(words).candidates) found.push_back(candidate.word);
  return found;
}

TEST(Completion, OffersEveryCommandAndItsOptions) {
  for (const Command& command : all_commands()) {
    const std::string name(command.name);
    EXPECT_THAT(offered({""}), Contains(name));
    const Words options = offered({name, "-"});
    EXPECT_THAT(options, Contains("--quiet"));
    for (const OptionGroup& group : command.options) {
      for (const Option& option : group.options) EXPECT_THAT(options, Contains("--" + std::string(option.name)));
    }
  }
  EXPECT_THAT(offered({"occupancy", "--mode"}), IsEmpty());
  EXPECT_THAT(offered({"--mo"}), ElementsAre("--mode"));
  EXPECT_THAT(offered({"help", "sw"}), ElementsAre("sweep"));
}

TEST(Completion, OffersValues) {
  EXPECT_THAT(offered({"sweep", "-a", "h"}), ElementsAre("h100", "h200"));
  EXPECT_THAT(offered({"kernel.isa", "--mode=f"}), ElementsAre("--mode=full", "--mode=functional"));
  EXPECT_THAT(offered({"run", "--disable", "fusion,rem"}), ElementsAre("fusion,remat"));
  EXPECT_THAT(offered({"completion", ""}), ElementsAre("bash", "zsh", "fish"));
}

TEST(Completion, LeavesFilesToTheShell) {
  const auto reply = [](const std::string& before, const std::string& typed) {
    return gpusim(Words{"completion", "--next", "--", "run", before, typed}).out;
  };
  EXPECT_EQ(reply("--check", ""), ":files\n");
  EXPECT_EQ(reply("--html", ""), ":files\n");
  EXPECT_EQ(reply("--arch", "./"), ":files\n");
  EXPECT_EQ(reply("--maxrregcount", ""), "");
  EXPECT_THAT(refusal("completion tcsh"), HasSubstr("bash, zsh, fish"));
}

// Loads the shell's script, and runs `then` with the program's path in $program.
void expect_formats(const std::string& shell, const std::string& then) {
  if (!sim::find_program(shell)) GTEST_SKIP() << shell << " is not installed";
  const sim::TemporaryFolder folder;
  const std::filesystem::path script = folder.path() / "script";
  const std::filesystem::path log = folder.path() / "log";
  // zsh completes only at a terminal, so its two entry points are replaced.
  const std::string first = shell == "zsh" ? "compdef() { :; }; _describe() { print -l ${(P)2}; }\n" : "";
  write_file(script, first + gpusim("completion " + shell).out + then);
  EXPECT_TRUE(sim::run_program({"/usr/bin/env", "HOME=" + folder.path().string(),
                                std::string("program=") + GPUSIM_PROGRAM, shell, script.string()},
                               log));
  EXPECT_THAT(read_text_file(log), ::testing::MatchesRegex("(text\njson\ncsv|csv\njson\ntext)\n"));
}

TEST(Completion, Bash) {
  expect_formats("bash", R"(COMP_WORDS=(gpusim run --format =) COMP_CWORD=4
                            _gpusim "$program" ""; printf '%s\n' "${COMPREPLY[@]}")");
}

TEST(Completion, Zsh) { expect_formats("zsh", R"(words=($program run --format "") CURRENT=4; _gpusim)"); }

TEST(Completion, Fish) {
  expect_formats("fish", R"(set -p PATH (dirname $program); complete -C "gpusim run --format ")");
}

}  // namespace
}  // namespace gpusim::cli
