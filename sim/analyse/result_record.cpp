#include "sim/analyse/result_record.hpp"

#include "isa/support/symbol_names.hpp"
#include "sim/analyse/occupancy_record.hpp"
#include "sim/analyse/rates.hpp"

namespace gpusim::sim {
namespace {

Record allocation_record(const Arch& arch, const isa::Compiled& compiled) {
  const isa::AllocationSummary& summary = compiled.summary;
  return Record()
      .add("vgprs", summary.vgprs)
      .add("agprs", summary.agprs)
      .add("sgprs", summary.sgprs)
      .add("predicates", summary.predicates)
      .add("scratch_bytes", summary.scratch_bytes)
      .add("array_bytes", summary.array_bytes)
      .add("spill_store_bytes", summary.spill_store_bytes)
      .add("spill_load_bytes", summary.spill_load_bytes)
      .add("shared_bytes", summary.shared_bytes)
      .add("shared_spill_bytes", summary.shared_spill_bytes)
      .add("code_bytes", isa::code_bytes(arch.target, compiled.program));
}

Record compiler_record(const CompilerUsed& compiler) {
  return Record()
      .add("name", compiler.name)
      .add("version", compiler.version)
      .add("flags", compiler.flags)
      .add("why", compiler.why);
}

Record space_record(const SpaceCounters& space) {
  return Record()
      .add("loads", space.accesses[0])
      .add("stores", space.accesses[1])
      .add("atomics", space.accesses[2])
      .add("bytes", space.bytes)
      .add("transactions", space.transactions)
      .add("ideal_transactions", space.ideal_transactions)
      .add("hit_rate", share_of(space.hits, space.lookups));
}

Record memory_record(const Timing& timing, const Rates& rates) {
  const MemoryCounters& memory = timing.counters.memory;
  Record record;
  for (std::size_t i = 0; i < memory.spaces.size(); ++i) record.add(kTrafficNames[i], space_record(memory.spaces[i]));
  return record.add("spill_share", rates.spill_share)
      .add("l1_bytes", timing.l1_bytes)
      .add("l1_hit_rate", rates.l1_hit_rate)
      .add("l2_hit_rate", rates.l2_hit_rate)
      .add("l2_read_sectors", memory.l2_read_sectors)
      .add("l2_write_sectors", memory.l2_write_sectors)
      .add("dram_read_bytes", memory.dram_read_bytes)
      .add("dram_write_bytes", memory.dram_write_bytes);
}

// Banks are keyed by their numbers, so that each figure has a column and a dotted name of its own.
Record register_file_record(const RegisterCounters& registers) {
  const auto accesses = [](const RegisterAccesses& own) {
    return Record().add("reads", own.reads).add("writes", own.writes).add("reuse_hits", own.reuse_hits);
  };
  Record banks;
  for (std::size_t i = 0; i < registers.banks.size(); ++i) banks.add(std::to_string(i), accesses(registers.banks[i]));
  return Record()
      .add("vgprs", accesses(registers.total(isa::Bank::Vector)))
      .add("agprs", accesses(registers.total(isa::Bank::Accumulator)))
      .add("sgprs", accesses(registers.total(isa::Bank::Scalar)))
      .add("predicates", accesses(registers.total(isa::Bank::Predicate)))
      .add("convergence", accesses(registers.total(isa::Bank::Convergence)))
      .add("banks", banks);
}

Record timing_record(const Arch& arch, const Timing& timing) {
  Record record;
  record.add("mode", kRunModeNames[static_cast<std::size_t>(timing.mode)]).add("blocks", timing.grid.count());
  if (timing.mode == RunMode::Functional) return record.add("wave_instructions", timing.wave_instructions);
  const Rates rates = rates_of(arch, timing);
  Record stalls;
  for (std::size_t i = 0; i < kActivityNames.size(); ++i) stalls.add(kActivityNames[i], rates.activity_shares[i]);
  return record.add("timed_blocks", timing.timed_blocks)
      .add("stores_nothing", timing.stores_nothing)
      .add("cycles", timing.cycles.count())
      .add("time_us", rates.time_us)
      .add("wave_instructions", timing.wave_instructions)
      .add("instructions_per_cycle", rates.instructions_per_cycle)
      .add("gflops", rates.gflops)
      .add("dram_gb_per_s", rates.dram_gb_per_s)
      .add("l2_gb_per_s", rates.l2_gb_per_s)
      .add("achieved_waves_per_sm", rates.achieved_waves_per_sm)
      .add("active_lanes", timing.active_lanes)
      .add("stalls", stalls)
      .add("memory", memory_record(timing, rates))
      .add("register_file", register_file_record(timing.counters.registers));
}

}  // namespace

Record result_record(const Arch& arch, const Build& build, const Timing* timing) {
  std::vector<std::string> notes = build.compiled.notes;
  if (build.is_what_if) notes.emplace(notes.begin(), kWhatIf);
  Record record;
  record.add("schema", kSchema)
      .add("version", GPUSIM_VERSION)
      .add("arch", arch.target.name)
      .add("validation", kValidationNames[static_cast<std::size_t>(arch.validation)])
      .add("kernel", plain_name(build.kernel().name))
      .add("compiler", compiler_record(build.compiler))
      .add("max_regs", build.max_regs())
      .add("budget_origin", build.compiled.budget_origin)
      .add("notes", notes)
      .add("allocation", allocation_record(arch, build.compiled))
      .add("occupancy", occupancy_record(arch, build.usage, build.reported_waves));
  if (timing != nullptr) record.add("timing", timing_record(arch, *timing));
  return record;
}

}  // namespace gpusim::sim
