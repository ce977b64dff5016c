// Object files: one source file's virtual form, and its code for any number of architectures. docs/guide/linking.md
// describes the format.
#pragma once

#include "isa/front/launch_spec.hpp"
#include "isa/front/text/parser.hpp"

namespace gpusim::isa {

inline constexpr std::string_view kObjectExtension = ".gobj";
inline constexpr std::uint32_t kObjectFormat = 1;

struct ObjectSettings {
  bool is_lto = false;
  std::optional<std::uint32_t> max_regs;
};

// Puts them into each function's linkage.
void apply_settings(Program& unit, const ObjectSettings& settings);

// Throws InputError if a function has instructions that its front end refused.
std::string print_object(const Program& unit, const std::optional<LaunchSpec>& launch, const ObjectSettings& settings);

// The settings and the code go into each function's linkage. Throws InputError.
ParsedIsa parse_object(std::string_view text, const std::filesystem::path& file);

}  // namespace gpusim::isa
