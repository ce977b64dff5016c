#include "isa/ir/program.hpp"

#include <algorithm>

#include "isa/ir/address_space.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/files.hpp"

namespace gpusim::isa {
namespace {

bool is_known(const Program& program, SourceLocation location) {
  return location.line != 0 && location.file < program.files.size();
}

}  // namespace

void reorder_blocks(Function& function, const std::vector<BlockId>& order) {
  BlockMap<BlockId> position(function.blocks.size(), kNoBlock);
  for (std::uint32_t i = 0; i < order.size(); ++i) position[order[i]] = BlockId{i};
  std::vector<Block> blocks;
  blocks.reserve(order.size());
  for (const BlockId id : order) {
    Block& block = blocks.emplace_back(std::move(function.blocks[id]));
    for (BlockId& successor : block.successors) successor = position[successor];
    for (std::size_t i = block.predecessors.size(); i-- > 0;) {
      block.predecessors[i] = position[block.predecessors[i]];
      if (block.predecessors[i] != kNoBlock) continue;
      const auto at = static_cast<std::ptrdiff_t>(i);
      block.predecessors.erase(block.predecessors.begin() + at);
      for (std::size_t phi = 0, phis = count_phis(block); phi < phis; ++phi) {
        block.instructions[phi].sources.erase(block.instructions[phi].sources.begin() + at);
      }
    }
  }
  function.blocks = std::move(blocks);
}

std::uint64_t address_of_function(const Program& program, std::uint32_t index) {
  return program.functions[index].address.value_or(function_address(index));
}

std::uint32_t file_index(Program& program, const std::string& file) {
  const auto index = static_cast<std::uint32_t>(std::ranges::find(program.files, file) - program.files.begin());
  if (index == program.files.size()) program.files.push_back(file);
  return index;
}

std::string describe(const Program& program, SourceLocation location) {
  if (!is_known(program, location)) return "an unknown line";
  return program.files[location.file] + ":" + std::to_string(location.line);
}

InputError error_at(const Program& program, SourceLocation location, std::string_view message) {
  if (!is_known(program, location)) return InputError(std::string(message));
  const std::string& file = program.files[location.file];
  InputError error = error_in_file(file, {location.line, location.column}, message);
  if (location.ptx_line == 0 || is_readable(file) || !is_readable(program.files[location.ptx_file])) return error;
  const InputError in_ptx =
      error_in_file(program.files[location.ptx_file], {location.ptx_line}, "the PTX for that line");
  return InputError(std::string(error.what()) + "\n  " + in_ptx.what());
}

}  // namespace gpusim::isa
