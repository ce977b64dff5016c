#include "sim/toolchain/hip.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "isa/support/error.hpp"
#include "isa/support/words.hpp"

namespace gpusim::sim {

bool is_hip(const std::filesystem::path& file, const std::string& text) {
  return same_letters(file.extension().string(), ".hip") || text.find("hip/hip_runtime.h") != std::string::npos;
}

void refuse_fixed_wave_size(const std::filesystem::path& file, const std::string& text) {
  std::optional<Position> crosses_lanes;
  bool names_64 = false;
  Position at{1, 1};
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = std::max<std::size_t>(start + 1,
                                std::find_if_not(text.begin() + start, text.end(), is_word_character) - text.begin());
    if (text.compare(start, 2, "//") == 0) end = std::min(text.size(), text.find('\n', start));
    const std::string_view word = std::string_view(text).substr(start, end - start);
    if (word == "warpSize") return;
    names_64 = names_64 || word == "64" || word == "63";
    const bool crosses =
        word.starts_with("__shfl") || word == "__ballot" || word == "__any" || word == "__all" || word == "__lane_id";
    if (crosses && !crosses_lanes) crosses_lanes = at;
    at = word == "\n" ? Position{at.line + 1, 1}
                      : Position{at.line, static_cast<std::uint32_t>(at.column + word.size())};
  }
  if (!crosses_lanes || !names_64) return;
  throw InputError(file.string(), text, *crosses_lanes,
                   "this file seems to assume waves of 64 lanes, but source runs as warps of 32 on every architecture; "
                   "write warpSize for the number of lanes");
}

std::vector<std::string> notes_on_hip_attributes(const std::string& text) {
  std::vector<std::string> notes;
  for (const auto& [attribute, option] :
       {std::pair("amdgpu_waves_per_eu", "--min-waves"), std::pair("amdgpu_num_vgpr", "--max-regs"),
        std::pair("amdgpu_num_sgpr", "--max-sgprs")}) {
    if (text.find(attribute) != std::string::npos)
      notes.push_back(fmt::format("{} is not read from source; {} stands for it", attribute, option));
  }
  return notes;
}

}  // namespace gpusim::sim
