// Programs, in the virtual form that front ends build and the allocated form that runs.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/ir/dim3.hpp"
#include "isa/ir/instruction.hpp"
#include "isa/support/error.hpp"

namespace gpusim::isa {

using EdgeList = InlineVector<BlockId, 2>;

// In allocated code blocks lie in order: a branch's second successor is the next block, and a jump to the next block
// is not an instruction of the machine (see is_fall_through).
struct Block {
  std::vector<Instruction> instructions;  // the last is a terminator
  EdgeList successors;
  EdgeList predecessors;   // kept by the compiler; front ends leave it empty
  bool no_unroll = false;  // the loop that this block heads stays rolled
  bool diverges = false;   // inside the compiler: the active lanes may disagree on its branch
};

struct Value {
  Width width = Width::Word;
  Bank bank = Bank::Vector;    // chosen by the compiler
  bool is_spill_slot = false;  // not a register but the memory that one of `bank` is spilled to
  SourceLocation location;     // where it is defined
  std::string name;            // for listings; need not be unique
};

// Where a spilled value is kept: nowhere (it is rematerialized), a vector register, one lane of a vector register, an
// AGPR, shared memory or scratch memory.
enum class SpillRoute : std::uint8_t { Recomputed, Vector, Lane, Accumulator, Shared, Scratch };

// A value that the allocator spills or rematerializes.
struct SpilledValue {
  Value value;
  SpillRoute route = SpillRoute::Scratch;
  int loop_depth = 0;  // of its deepest store or reload
};

// A kernel parameter, read by load.param at `offset`.
struct Parameter {
  std::string name;
  Type type = Type::None;  // None for a struct
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
  bool is_buffer = false;  // where machine code says so
};

// What a kernel's source says about its launch and its registers.
struct Directives {
  std::optional<std::uint32_t> max_regs;     // .maxnreg
  std::optional<std::uint32_t> max_threads;  // .maxntid, multiplied out
  std::optional<Dim3> required_block;        // .reqntid
  std::optional<std::uint32_t> min_blocks;   // .minnctapersm
  std::optional<std::uint32_t> min_waves;    // amdgpu_waves_per_eu
  std::optional<std::uint32_t> max_waves;    // its second figure
  std::optional<std::uint32_t> wave_size;    // that HIP source was compiled for
  std::optional<std::uint32_t> max_sgprs;    // amdgpu_num_sgpr
  bool spill_to_shared = false;
  std::optional<Dim3> required_cluster;             // .reqnctapercluster
  std::optional<std::uint32_t> max_cluster_blocks;  // .maxclusterrank
  bool needs_cluster = false;  // .explicitcluster: the launch must give a size if the kernel does not
};

// What an allocated function occupies. A kernel's figures cover everything that it calls.
struct Resources {
  std::array<std::uint32_t, kBankCount> registers{};  // by Bank: the highest index used, plus one
  std::uint32_t frame_bytes = 0;                      // this function's own, per thread: local arrays, then spills
  std::uint32_t array_bytes = 0;                      // the part of the frame that is not spills
  std::uint32_t stack_bytes = 0;   // frames along the deepest chain of calls, counting a recursive one once
  std::uint32_t shared_bytes = 0;  // static, spills included; dynamic shared memory starts here
  std::uint32_t shared_spill_bytes = 0;
  bool recursive = false;  // the stack may grow past stack_bytes

  std::uint32_t& count(Bank bank) { return registers[index_of(bank)]; }
  std::uint32_t count(Bank bank) const { return registers[index_of(bank)]; }
};

// A function as an object file holds it for one architecture: allocated, but for the addresses of symbols.
struct ObjectCode {
  std::string arch;
  BlockMap<Block> blocks;
  Resources resources;
};

// What the linker may do with a function.
struct Linkage {
  std::uint32_t unit = 0;     // which of the linked files it came from
  bool is_separate = false;   // it is compiled alone, and calls and is called by the standard convention
  bool is_optimised = false;  // the compiler that wrote its file has inlined what it wanted to within that file
  bool no_inline = false;
  bool involves_other_lanes = false;      // inside the compiler: as its source does, before any pass has changed it
  std::optional<std::uint32_t> max_regs;  // the cap that its object was built with
  std::vector<ObjectCode> code;
};

// Something that only some GPUs have, under the name that the source gives it.
struct HardwareNeed {
  Fact unit = Fact::CopyEngine;  // or Warpgroups, or Clusters
  std::string written;
  SourceLocation location;
};

// In the virtual form a value may be written many times, and reads as zero before the first. A function that is not a
// kernel starts with an `arguments` instruction if it has any; a kernel stops at `end`.
struct Function {
  std::string name;
  bool is_kernel = false;
  bool is_local = false;  // invisible to other files when linking
  bool is_weak = false;   // several files may define it
  std::vector<Parameter> parameters;
  Directives directives;
  BlockMap<Block> blocks;  // none if it is only declared
  std::vector<Value> values;
  // Why it cannot run, a line for each instruction that its front end refused. An error only if a kernel reaches it.
  std::vector<std::string> unsupported;
  SourceLocation location;
  Resources resources;
  std::vector<SpilledValue> spills;
  Linkage linkage;
  std::optional<std::uint64_t> address;  // where its module was placed; see address_of_function
  std::vector<std::string> roles;        // their names, by the offset of each `role` instruction
  std::vector<HardwareNeed> needs;       // from a front end whose instructions are not ours

  Operand new_value(Width width, std::string value_name = {}) {
    values.push_back({.width = width,
                      .bank = width == Width::Predicate ? Bank::Predicate : Bank::Vector,
                      .name = std::move(value_name)});
    return Operand::of(static_cast<ValueId>(values.size() - 1), width);
  }
  BlockId new_block() {
    blocks.push_back({});
    return previous_block(blocks.end_id());
  }
};

// Eight bytes of a variable's initial contents that hold an address.
struct Relocation {
  std::uint64_t offset = 0;
  Operand target;  // a Variable, whose generic address is meant, or a Function
};

// Global, Constant, Shared or Local. A local variable is used by one function, in whose frame it lies.
struct Variable {
  std::string name;
  Space space = Space::Global;
  std::uint64_t bytes = 0;
  std::uint32_t alignment = 4;
  bool is_extern = false;               // shared: the launch's dynamic memory; otherwise defined in another file
  bool is_local = false;                // invisible to other files when linking
  bool is_weak = false;                 // several files may define it
  std::vector<std::uint8_t> initial;    // zeros follow
  std::vector<Relocation> relocations;  // the compiler folds them into `initial`
  std::uint64_t address = 0;            // within its space, once allocated
  SourceLocation location;
};

// The target and budget that a program was allocated for.
struct AllocationStamp {
  std::string arch;
  std::uint32_t wave_size = 32;
  std::uint32_t max_regs = 0;  // the budget in effect
};

// A field that the driver writes behind a kernel's parameters: a constant, plus something of the launch.
struct LaunchField {
  enum class Quantity : std::uint8_t {
    None,
    BlockThreads,
    GridBlocks,
    GridThreads,
    Axes,
    DynamicSharedBytes,
    HeapTables
  };
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
  Quantity quantity = Quantity::None;
  int axis = 0;
  std::uint64_t constant = 0;
};

// How a vendor's code lays out the memory that it addresses by constants.
struct ImportedLayout {
  std::uint32_t shared_start = 0;     // the addresses below it are the system's
  std::uint32_t stack_top = 0;        // where a thread's stack ends at first
  bool stack_grows_up = false;        // on demand; else it grows down, to address 0
  std::uint32_t parameter_bytes = 0;  // the fields included
  std::vector<LaunchField> fields;
  bool calls_host = false, syncs_grid = false;  // through the buffers of hsa_buffers.hpp
  // Where a launch has each parameter, if that is not where the code reads it.
  std::vector<std::uint32_t> launch_offsets;
};

// An allocated program holds one kernel, first, and the functions that it reaches.
struct Program {
  std::vector<Function> functions;
  std::vector<Variable> variables;
  std::vector<std::string> files;  // the first is the one that was read
  std::optional<AllocationStamp> allocated;
  bool is_placed = false;  // place_symbols has given its functions and static variables their addresses
  std::optional<ImportedLayout> imported;
};

// Whether the block ends in a jump to the next block, which costs no instruction.
inline bool is_fall_through(const Function& function, BlockId block) {
  const Block& from = function.blocks[block];
  const Instruction& last = from.instructions.back();
  return last.opcode == Opcode::Jump && !last.imported && from.successors[0] == next_block(block);
}

// Keeps only the listed blocks, in that order. Phis lose the sources of dropped predecessors.
void reorder_blocks(Function& function, const std::vector<BlockId>& order);

// What a pointer to the function holds: its own address, or else one that follows from its index.
std::uint64_t address_of_function(const Program& program, std::uint32_t index);

// The file's index in `program.files`, to which it is added if it is new.
std::uint32_t file_index(Program& program, const std::string& file);

// "file:line", or "an unknown line".
std::string describe(const Program& program, SourceLocation location);

// An error at a source line, which it quotes if the file can still be read.
InputError error_at(const Program& program, SourceLocation location, std::string_view message);

}  // namespace gpusim::isa
