// A folder of a user's files, and a small example of each kind.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "sim/toolchain/process.hpp"
#include "tests/support/program.hpp"

namespace gpusim::cli {

inline const std::string kScaleIsa = R"(const COUNT = 1024
launch scale {
    grid 4
    block 256
    x: f32[COUNT], init = iota
}
kernel scale(x: ptr) [max_regs = 32] {
    i = mad.u32 %block.x, %block_size.x, %thread.x
    v = load.global.f32 [x + i*4]
    for turn in 0..8 step 2 {
        if cmp.lt.u32 i, 1000 {
            v = add.f32 v, v
        } else {
            break
        }
    }
    store.global.f32 [x + i*4], v
}
)";

inline const std::string kFillPtx = R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry fill(.param .u64 out, .param .u32 n)
{
    .reg .b32 %r<4>;
    .reg .b64 %rd<3>;
    .reg .pred %p;
    .shared .b8 tile[65536];
    ld.param.u64 %rd1, [out];
    ld.param.u32 %r2, [n];
    mov.u32 %r1, %tid.x;
    add.u32 %r3, %r1, 1000000;
    setp.lt.u32 %p, %r3, 1000100;
    mad.wide.u32 %rd2, %r1, 4, %rd1;
    @%p st.global.u32 [%rd2+1024], %r2;
    ret;
}
)";

inline const std::string kFillLaunch = R"(schema: 1
program: fill.ptx
kernel: fill
grid: 2
block: 256
args:
  - name: out
    type: u32
    count: 1024
  - {name: n, type: u32, value: 7}
)";

inline const std::string kSlowArch = R"(extends: h100
name: slow
l2:
  latency: 400
  bytes: 65536
instructions:
  global:
    latency: 64
)";

inline const std::string kBlockStudy = R"(workload: scale.isa
arch: h100
block: [128, 256]
set:
  l2.latency: 300
)";

class UserFiles {
 public:
  explicit UserFiles(const std::string& subfolder = "files") : folder_(temporary_.path() / subfolder) {
    std::filesystem::create_directories(folder_);
    write("scale.isa", kScaleIsa);
    write("fill.ptx", kFillPtx);
    write("fill.yaml", kFillLaunch);
    write("slow.yaml", kSlowArch);
    write("study.yaml", kBlockStudy);
  }

  std::string path(const std::string& name) const { return (folder_ / name).string(); }
  void write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
  }

  // Words are split at spaces, and ~ stands for the folder, in the command and in the messages.
  Outcome run(const std::string& line) const {
    std::vector<std::string> words;
    std::istringstream stream(line);
    for (std::string word; stream >> word;) words.push_back(replaced(word, "~", path("")));
    Outcome outcome = gpusim(words);
    outcome.log = replaced(outcome.log, path(""), "~");
    return outcome;
  }

  // A command that reads the file.
  static std::string command_for(const std::string& name) {
    if (name == "study.yaml") return "study ~study.yaml -o ~results --format csv";
    if (name == "slow.yaml") return "run ~scale.isa --arch ~slow.yaml --format csv";
    return "run ~" + (name == "fill.ptx" ? "fill.yaml" : name) + " --arch h100 --format csv";
  }

  static std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
    return text;
  }

  static const std::string& example(const std::string& name) {
    if (name == "scale.isa") return kScaleIsa;
    if (name == "fill.ptx") return kFillPtx;
    if (name == "fill.yaml") return kFillLaunch;
    return name == "slow.yaml" ? kSlowArch : kBlockStudy;
  }

 private:
  sim::TemporaryFolder temporary_;
  std::filesystem::path folder_;
};

}  // namespace gpusim::cli
