#include "sim/toolchain/compiler_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "sim/toolchain/assembly_symbols.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"

namespace gpusim::sim {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// The word that follows `label`, up to any of `ends`.
std::optional<std::string_view> word_after(std::string_view line, std::string_view label,
                                           std::string_view ends = " \t") {
  const std::size_t at = line.find(label);
  if (at == kNowhere) return std::nullopt;
  const std::string_view rest = trimmed(line.substr(at + label.size()));
  return rest.substr(0, rest.find_first_of(ends));
}

std::optional<std::string_view> word_before(std::string_view line, std::string_view label) {
  const std::size_t at = line.find(label);
  if (at == kNowhere) return std::nullopt;
  const std::string_view start = line.substr(0, at);
  return start.substr(start.find_last_of(" \t") + 1);
}

// Build tools colour their logs.
std::string without_colours(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) != "\033[") {
      plain += text[at];
      continue;
    }
    while (at + 1 < text.size() && !is_letter(text[at])) ++at;
  }
  return plain;
}

class ReportReader {
 public:
  ReportReader(std::string_view text, std::string_view file)
      : text_(without_colours(text)), file_(file), symbols_(text_) {}

  std::vector<ReportedKernel> read() && {
    for (std::size_t start = 0; start < text_.size(); start += line_.size() + 1) {
      line_ = std::string_view(text_).substr(start, text_.find('\n', start) - start);
      ++line_number_;
      read_ptxas();
      read_nvlink();
      read_cuobjdump();
      read_remark();
      read_assembly();
    }
    finish_kernel();
    if (!kernels_.empty()) return std::move(kernels_);
    throw InputError(
        fmt::format("{} reports no kernel; expected the output of `ptxas -v` (nvcc -Xptxas -v), of `cuobjdump "
                    "-res-usage`, of clang's -Rpass-analysis=kernel-resource-usage, or an AMDGCN .s file",
                    file_));
  }

 private:
  void read_ptxas() {
    if (const auto name = word_after(line_, "Compiling entry function '", "'")) {
      start_kernel(*name, word_after(line_, "' for '", "'").value_or(""));
    }
    // ptxas also reports the stack frames of the functions that a kernel calls.
    if (const auto name = word_after(line_, "Function properties for ")) in_kernel_properties_ = *name == kernel_.name;
    if (in_kernel_properties_) read_count(word_before(line_, " bytes stack frame"), kernel_.scratch_bytes);
    if (line_.find("ptxas info") == kNowhere || line_.find(" Used ") == kNowhere) return;
    has_registers_ |= read_count(word_before(line_, " registers"), kernel_.vgprs);
    read_count(word_before(line_, " bytes smem"), kernel_.shared_bytes);
    read_count(word_before(line_, " barriers"), kernel_.barriers);
    read_count(word_before(line_, " bytes cumulative stack size"), kernel_.scratch_bytes);
    finish_kernel();
  }

  void read_nvlink() {
    if (line_.find("nvlink info") == kNowhere) return;
    if (const auto name = word_after(line_, "Function properties for '", "'"))
      start_kernel(*name, word_after(line_, "(target:", ")").value_or(""));
    if (!read_count(word_before(line_, " registers"), kernel_.vgprs)) return;
    has_registers_ = kernel_.is_linked = true;
    read_count(word_before(line_, " barriers"), kernel_.barriers);
    read_count(word_before(line_, " stack"), kernel_.scratch_bytes);
    read_count(word_before(line_, " bytes smem"), kernel_.shared_bytes);
    // ptxas did not know the kernel's callees.
    const auto is_replaced = [&](const ReportedKernel& earlier) {
      return !earlier.is_linked && earlier.name == kernel_.name &&
             (kernel_.target.empty() || earlier.target == kernel_.target);
    };
    if (const auto earlier = std::ranges::find_if(kernels_, is_replaced); earlier != kernels_.end())
      kernel_.target = earlier->target;
    std::erase_if(kernels_, is_replaced);
    finish_kernel();
  }

  void read_cuobjdump() {
    if (line_.starts_with("arch = ")) assembly_target_ = word_after(line_, "=").value_or("");
    if (line_.starts_with(" Function ") && line_.ends_with(':'))
      start_kernel(line_.substr(0, line_.size() - 1).substr(std::string_view(" Function ").size()), assembly_target_);
    // Only a kernel has the bank of parameters.
    if (line_.find(" CONSTANT[0]:") == kNowhere || !read_count(word_after(line_, " REG:"), kernel_.vgprs)) return;
    has_registers_ = kernel_.is_linked = kernel_.omits_barriers = true;
    if (const auto stack = word_after(line_, " STACK:"); stack != "UNKNOWN") read_count(stack, kernel_.scratch_bytes);
    read_count(word_after(line_, " SHARED:"), kernel_.shared_bytes);
    finish_kernel();
  }

  void read_remark() {
    if (line_.find("remark:") == kNowhere) return;
    if (const auto name = word_after(line_, "Function Name:")) start_kernel(*name, "");
    has_registers_ |= read_count(word_after(line_, " VGPRs:"), kernel_.vgprs);
    read_count(word_after(line_, " AGPRs:"), kernel_.agprs);
    read_count(word_after(line_, "SGPRs:"), kernel_.sgprs);
    read_count(word_after(line_, "ScratchSize [bytes/lane]:"), kernel_.scratch_bytes);
    if (const auto waves = word_after(line_, "Occupancy [waves/SIMD]:"); waves && parse_integer(*waves))
      read_count(waves, kernel_.padding.most_waves);
    read_count(word_after(line_, "LDS Size [bytes/block]:"), kernel_.shared_bytes);
  }

  void read_assembly() {
    if (const auto target = word_after(line_, "amdgcn-amd-amdhsa--", "\": \t")) assembly_target_ = *target;
    if (const auto name = word_after(line_, ".amdhsa_kernel ")) start_kernel(*name, assembly_target_);
    if (line_.starts_with("; Function info:")) finish_kernel();
    if (!line_.starts_with("; ") || kernel_.name.empty()) return;
    has_registers_ |= read_count(word_after(line_, "; NumVgprs:", ""), kernel_.vgprs);
    read_count(word_after(line_, "; NumAgprs:", ""), kernel_.agprs);
    read_count(word_after(line_, "NumSgprs:", ""), kernel_.sgprs);
    read_count(word_after(line_, "; ScratchSize:", ""), kernel_.scratch_bytes);
    read_count(word_after(line_, "; NumVGPRsForWavesPerEU:", ""), kernel_.padding.vectors);
    read_count(word_after(line_, "; NumSGPRsForWavesPerEU:", ""), kernel_.padding.scalars);
    read_count(word_after(line_, "; LDSByteSize:"), kernel_.shared_bytes);
  }

  template <class Field>
  bool read_count(std::optional<std::string_view> word, Field& field) {
    constexpr int kLargest = 1 << 28;
    if (!word || kernel_.name.empty()) return false;
    std::optional<WideInt> value = parse_integer(*word);
    if (!value && word->find_first_of(".(") != kNowhere && std::ranges::any_of(*word, is_letter)) {
      value = symbols_.evaluate(*word, has_unified_file(kernel_.target));
      if (!value) {
        kernel_.problem = fmt::format("{}:{}: a count of {} is '{}', which only linking decides", file_, line_number_,
                                      kernel_.name, *word);
        return true;
      }
    }
    if (!value || *value < 0 || *value > kLargest) {
      const Position at{line_number_, static_cast<std::uint32_t>(word->data() - line_.data() + 1)};
      throw InputError(file_, text_, at, fmt::format("expected a count from 0 to {}, not '{}'", kLargest, *word));
    }
    field = static_cast<int>(*value);
    return true;
  }

  void start_kernel(std::string_view name, std::string_view target) {
    finish_kernel();
    kernel_ = {std::string(name), std::string(target)};
  }

  void finish_kernel() {
    if (has_registers_) kernels_.push_back(kernel_);
    kernel_ = {};
    has_registers_ = in_kernel_properties_ = false;
  }

  std::string text_;
  std::string_view file_;
  AssemblySymbols symbols_;
  std::string_view line_;
  std::uint32_t line_number_ = 0;
  std::string_view assembly_target_;
  std::vector<ReportedKernel> kernels_;
  ReportedKernel kernel_;
  bool has_registers_ = false;
  bool in_kernel_properties_ = false;
};

}  // namespace

bool has_unified_file(std::string_view processor) {
  return processor.starts_with("gfx9") && processor >= "gfx90a" && processor != "gfx90c";
}

isa::Usage with_padding(const isa::Target& target, isa::Usage usage, const RegisterPadding& padding) {
  const auto claim = [&](int vectors) {
    if (vectors <= vectors_used(target.vector, usage)) return;
    usage.vgprs = std::min(vectors, target.vector.max_per_wave);
    if (target.vector.agpr_file == isa::AgprFile::Unified) usage.agprs = vectors - usage.vgprs;
  };
  claim(padding.vectors);
  usage.sgprs = std::max(usage.sgprs, padding.scalars);
  // Shared memory may explain a low figure too, for a size of block that the report does not give.
  const auto has_more_waves = [&] {
    const isa::Usage alone{target.wave_size * target.simds, usage.vgprs, usage.agprs, usage.sgprs};
    return isa::occupancy(target, alone).compiler_waves_per_simd > padding.most_waves;
  };
  for (int vectors = 1; padding.most_waves > 0 && usage.shared_bytes == 0 &&
                        vectors <= isa::largest_vector_budget(target) && has_more_waves();
       ++vectors)
    claim(vectors);
  return usage;
}

int own_shared_bytes(const ReportedKernel& kernel, const Arch& arch) {
  constexpr int kHopper = 90, kReserved = 1024;
  const bool has_reserved =
      kernel.is_linked && sm_number(kernel.target.empty() ? arch.machine_code : kernel.target) >= kHopper;
  return kernel.shared_bytes - (has_reserved ? std::min(kernel.shared_bytes, kReserved) : 0);
}

std::vector<ReportedKernel> parse_compiler_report(std::string_view text, std::string_view file) {
  return ReportReader(text, file).read();
}

std::vector<ReportedKernel> read_compiler_report(const std::filesystem::path& file) {
  return parse_compiler_report(read_text_file(file), file.string());
}

std::string first_error(std::string_view output) {
  // clang writes "k.cu:8:3: error: ...", and nvcc also "k.cu(8): error #20: ...". ptxas pads the word.
  const std::size_t error =
      std::min({output.find("error:"), output.find(": error"), output.find("error   :"), output.find("fatal   :")});
  const std::size_t start = error == kNowhere ? 0 : output.rfind('\n', error) + 1;
  return std::string(line_of(output.substr(start), 1));
}

}  // namespace gpusim::sim
