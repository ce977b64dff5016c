#include "sim/toolchain/assemble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/symbol_names.hpp"
#include "isa/support/words.hpp"
#include "sim/toolchain/build_cache.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/process.hpp"
#include "sim/toolchain/ptx_text.hpp"
#include "sim/toolchain/recording.hpp"
#include "sim/toolchain/source_flags.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

// A toolkit reads only the cubins of the GPUs that it still supports, so each nvdisasm gets a try.
std::string run_nvdisasm(const fs::path& cubin, const std::string& name) {
  require_cuda_tool("nvdisasm");
  std::optional<Diagnostic> failure;
  for (const fs::path& tool : find_cuda_tools("nvdisasm")) {
    try {
      return run_tool({tool.string(), "-hex", "-gi", cubin.filename().string()}, "read " + name, cubin.parent_path());
    } catch (const InputError& error) {
      if (!failure) failure = error.diagnostic();
    }
  }
  constexpr std::string_view kCure = "; unless the file is damaged, tools/install-cuda installs versions that read it";
  throw InputError({failure.value().text.append(kCure), failure.value().cause.append(kCure)});
}

// nvdisasm's warnings come between the lines of its output.
std::string without_warnings(std::string text) {
  for (std::size_t at = 0; (at = text.find("nvdisasm warning", at)) != std::string::npos;)
    text.erase(at, text.find('\n', at) - at);
  return text;
}

// The number in front of `words`, in what `ptxas -v` says of a function.
std::optional<std::uint32_t> reported(std::string_view log, const std::string& function, std::string_view words) {
  const std::size_t start = log.find("Function properties for " + function + "\n");
  const std::size_t end = start == std::string_view::npos ? start : log.find(words, start);
  if (end == std::string_view::npos) return std::nullopt;
  std::uint32_t number = 0;
  std::from_chars(log.data() + log.rfind(' ', end - 1) + 1, log.data() + end, number);
  return number;
}

// Such as "ptxas info : (C7510) Potential Performance Loss: wgmma.mma_async instructions are serialized due to ...".
std::vector<std::string> remarks_in(const std::string& log) {
  constexpr std::string_view kLoss = "Potential Performance Loss: ";
  std::vector<std::string> remarks;
  for (const std::string& line : split(log, '\n')) {
    const std::size_t loss = line.find(kLoss);
    if (loss == std::string::npos) continue;
    // A template's symbol can fill a screen, and the report names the kernel.
    std::string remark = line.substr(loss + kLoss.size());
    remark.resize(std::min({remark.find(" in the function '"), remark.find(" for the function '"), remark.size()}));
    if (std::ranges::count(remarks, remark) == 0) remarks.push_back(std::move(remark));
  }
  return remarks;
}

// A wgmma's registers cannot be spilled, so ptxas gives up, and names the budget that this instruction needs.
std::optional<std::uint32_t> budget_asked_for(std::string_view failure) {
  constexpr std::string_view kAdvice = "register target of ";
  const std::size_t at = failure.find(kAdvice);
  if (at == std::string_view::npos) return std::nullopt;
  std::uint32_t registers = 0;
  std::from_chars(failure.data() + at + kAdvice.size(), failure.data() + failure.size(), registers);
  return registers;
}

std::string cure_for(const Diagnostic& failure) {
  if (failure.text.find("Unsupported .version") != std::string::npos)
    return "; this ptxas is older than the PTX: put a newer toolkit first on PATH";
  if (failure.text.find("'gpu-name'") != std::string::npos)
    return "; this ptxas does not know that GPU: put a toolkit that does first on PATH (CUDA 12 has sm_70)";
  return "";
}

bool blames_the_cap(const Diagnostic& failure) {
  return failure.text.find("Insufficient registers") != std::string::npos ||
         failure.text.find("Register allocation failed") != std::string::npos;
}

class Assembly {
 public:
  Assembly(std::span<const PtxUnit> units, const std::string& kernel, const std::string& target, const Cap& cap)
      : units_(units), kernel_(kernel), target_(target), cap_(cap) {
    for (const PtxUnit& unit : units) {
      // Code for sm_90a runs on that GPU alone.
      const std::string own = target_of_ptx(unit.text);
      if (sm_number(own) == sm_number(target) && own.ends_with('a')) target_ = own;
      if (target_ == "sm_90" && sm_number(own) > kHopperSm) target_ = least_hopper_target(unit.text);
    }
  }

  std::optional<std::string> recorded() const {
    const PtxUnit& unit = units_.front();
    if (units_.size() > 1 || unit.digest.empty()) return std::nullopt;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(unit.file.parent_path() / "recorded", ignored)) {
      if (entry.path().extension() != ".sass" ||
          !entry.path().filename().string().starts_with(unit.file.stem().string()))
        continue;
      std::string text = read_text_file(entry.path());
      const Provenance made = provenance_of(text);
      if (made.ptx_digest == unit.digest && made.kernel == kernel_ && made.flags == flags_of(unit) &&
          made.directives == cap_.directives.value_or(""))
        return text;
    }
    return std::nullopt;
  }

  std::string run() const {
    const fs::path ptxas = require_cuda_tool("ptxas");
    require_cuda_tool("nvdisasm");
    std::vector<std::string> key{"assemble", identity_of_assembler(), kernel_}, texts;
    for (const PtxUnit& unit : units_) {
      key.push_back(texts.emplace_back(text_of(unit)));
      std::ranges::copy(flags_of(unit), std::back_inserter(key));
    }
    return cached(key, [&] { return make(ptxas, texts); });
  }

 private:
  bool is_linked() const { return units_.size() > 1 || std::ranges::count(units_.front().flags, kCompileOnly) != 0; }

  std::string text_of(const PtxUnit& unit) const {
    const std::string own = target_of_ptx(unit.text);
    const bool is_foreign = own != target_ && (sm_number(own) > sm_number(target_) || own.ends_with('a'));
    const std::string text = is_foreign ? with_target(unit.text, target_) : unit.text;
    return cap_.directives ? with_directives(text, kernel_, *cap_.directives) : text;
  }

  std::vector<std::string> flags_of(const PtxUnit& unit) const {
    std::vector<std::string> flags{"-arch=" + target_};
    std::ranges::copy_if(unit.flags, std::back_inserter(flags), [&](const std::string& flag) {
      return !cap_.registers || flag.find("maxrregcount") == std::string::npos;
    });
    if (cap_.registers) flags.push_back(fmt::format("--maxrregcount={}", *cap_.registers));
    if (cap_.registers && cap_.overrides_directives) flags.emplace_back("--override-directive-values");
    if (is_linked() && std::ranges::count(flags, kCompileOnly) == 0) flags.emplace_back(kCompileOnly);
    return flags;
  }

  std::string make(const fs::path& ptxas, const std::vector<std::string>& texts) const {
    const TemporaryFolder folder;
    std::vector<std::string> objects;
    std::string log;
    for (std::size_t index = 0; index < units_.size(); ++index) {
      const std::string input = fmt::format("gpusim-unit-{}.ptx", index);
      write_file(folder.path() / input, texts[index]);
      std::vector<std::string> command = flags_of(units_[index]);
      command.insert(command.begin(), ptxas.string());
      if (!is_linked() && !kernel_.empty()) command.push_back("--entry=" + kernel_);
      command.insert(command.end(), {"-v", "-o", objects.emplace_back(fmt::format("{}.cubin", index)), input});
      log += run_ptxas(command, units_[index], folder.path());
    }
    if (is_linked()) {
      std::vector<std::string> command{require_cuda_tool("nvlink").string(), "-arch=" + target_, "-o", "linked.cubin"};
      command.insert(command.end(), objects.begin(), objects.end());
      run_tool(command, "link the files", folder.path());
      objects = {"linked.cubin"};
    }
    const Provenance provenance{version_of(ptxas),
                                flags_of(units_.front()),
                                kernel_,
                                units_.front().digest,
                                cap_.directives.value_or(""),
                                reported(log, kernel_, " bytes spill stores"),
                                reported(log, kernel_, " bytes spill loads"),
                                remarks_in(log)};
    return make_recording(provenance, without_warnings(run_nvdisasm(folder.path() / objects[0], "what ptxas wrote")));
  }

  std::string run_ptxas(const std::vector<std::string>& command, const PtxUnit& unit, const fs::path& folder) const {
    try {
      return run_tool(command, fmt::format("assemble {} for {}", unit.file.string(), target_), folder);
    } catch (const InputError& error) {
      const std::string name = unit.file.string() + (unit.digest.empty() ? " (as PTX)" : "");
      const auto reworded = [&](const std::string& text) {
        return boost::replace_all_copy(text, command.back(), name) + cure_for(error.diagnostic());
      };
      Diagnostic failure{reworded(error.diagnostic().text), reworded(error.diagnostic().cause)};
      if (const std::optional<std::uint32_t> least = budget_asked_for(failure.text); least && cap_.registers) {
        throw BudgetTooSmall(fmt::format("ptxas cannot build {} within {} registers; give it a budget of at least {}",
                                         plain_name(kernel_), *cap_.registers, *least),
                             *least);
      }
      if (cap_.registers && blames_the_cap(failure)) throw BudgetTooSmall(std::move(failure));
      throw InputError(std::move(failure));
    }
  }

  std::span<const PtxUnit> units_;
  const std::string& kernel_;
  std::string target_;
  const Cap& cap_;
};

}  // namespace

std::string assemble(std::span<const PtxUnit> units, const std::string& kernel, const std::string& target,
                     const Cap& cap) {
  const Assembly assembly(units, kernel, target, cap);
  const bool has_tools = !find_cuda_tools("ptxas").empty() && !find_cuda_tools("nvdisasm").empty();
  std::optional<std::string> recorded = has_tools ? std::nullopt : assembly.recorded();
  return recorded ? std::move(*recorded) : assembly.run();
}

std::string disassemble(std::string_view cubin, const std::string& name) {
  return cached({"disassemble", identity_of(require_cuda_tool("nvdisasm")), std::string(cubin)}, [&] {
    const TemporaryFolder folder;
    write_file(folder.path() / "input.cubin", cubin);
    return make_recording({}, without_warnings(run_nvdisasm(folder.path() / "input.cubin", name)));
  });
}

std::string identity_of_assembler() {
  std::string identity;
  for (const char* name : {"ptxas", "nvlink", "nvdisasm"}) {
    const std::vector<fs::path> found = find_cuda_tools(name);
    identity += found.empty() ? "none" : identity_of(found.front());
  }
  return identity;
}

}  // namespace gpusim::sim
