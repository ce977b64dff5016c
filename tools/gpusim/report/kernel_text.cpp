#include "tools/gpusim/report/kernel_text.hpp"

#include <fmt/format.h>

#include <utility>

#include "isa/support/symbol_names.hpp"
#include "sim/analyse/rates.hpp"
#include "tools/gpusim/report/least_budget_report.hpp"
#include "tools/gpusim/report/occupancy_report.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

std::string registers(const sim::Arch& arch, const sim::Build& build) {
  const sim::Words& words = sim::words_of(arch);
  const isa::AllocationSummary& summary = build.compiled.summary;
  std::string text = fmt::format("{} {}", summary.vgprs, words.vgprs);
  if (summary.agprs > 0) text += fmt::format(", {} AGPRs", summary.agprs);
  if (summary.sgprs > 0) text += fmt::format(", {} {}", summary.sgprs, words.sgprs);
  if (summary.predicates > 0) text += ", " + counted(summary.predicates, "predicate");
  const std::string& origin = build.compiled.budget_origin;
  if (origin == sim::kUncappedOrigin) return text + " (no budget given)";
  return text + fmt::format(" (budget {}{}{})", build.max_regs(), origin.empty() ? "" : ", set by ", origin);
}

// Those that cost moves, not memory.
std::vector<std::string> spills_to_registers(const isa::Program& program) {
  std::vector<std::string> parts;
  for (const auto& [route, place] : {std::pair(isa::SpillRoute::Accumulator, "AGPRs"),
                                     std::pair(isa::SpillRoute::Lane, "lanes of a vector register"),
                                     std::pair(isa::SpillRoute::Vector, "vector registers")}) {
    std::size_t count = 0;
    for (const isa::Function& function : program.functions)
      count += std::ranges::count(function.spills, route, &isa::SpilledValue::route);
    if (count != 0) parts.push_back(fmt::format("{} in {}", counted(count, "value"), place));
  }
  return parts;
}

std::string spills(const sim::Arch& arch, const isa::Compiled& compiled) {
  const isa::AllocationSummary& summary = compiled.summary;
  const std::string moved = listed(spills_to_registers(compiled.program));
  if (summary.spill_store_bytes + summary.spill_load_bytes + summary.shared_spill_bytes == 0)
    return !moved.empty() ? moved + "; none in memory"
           : compiled.program.imported && !compiled.program.functions[0].spills.empty()
               ? "only in the functions that it calls"
               : "none";
  const sim::Words& words = sim::words_of(arch);
  std::string text = fmt::format("{} B of {} a thread, with {} B of stores and {} B of loads in the code",
                                 summary.scratch_bytes - summary.array_bytes, words.scratch, summary.spill_store_bytes,
                                 summary.spill_load_bytes);
  if (summary.shared_spill_bytes > 0) text += fmt::format("; {} B of {}", summary.shared_spill_bytes, words.shared);
  return moved.empty() ? text : text + "; " + moved;
}

void add_build(Table& table, const sim::Arch& arch, const sim::Build& build,
               const std::vector<isa::LeastBudget>& least) {
  const sim::Words& words = sim::words_of(arch);
  const isa::AllocationSummary& summary = build.compiled.summary;
  table.add({"Compiler", phrase_for(build.compiler)});
  table.add({"Registers", registers(arch, build)});
  std::string heading = "Least budget";
  for (const std::string& phrase : least_budget_phrases(arch, build, least))
    table.add({std::exchange(heading, ""), phrase});
  table.add({"Spills", spills(arch, build.compiled)});
  if (summary.array_bytes > 0) {
    table.add({"Local arrays", fmt::format("{} B of {} a thread", summary.array_bytes, words.scratch)});
  }
  std::string size = bytes(isa::code_bytes(arch.target, build.compiled.program)) + " of code";
  if (build.usage.shared_bytes > 0) {
    size += fmt::format(", {} of {} a {}", bytes(build.usage.shared_bytes), words.shared, words.block);
  }
  table.add({"Size", size});
  table.add({"Occupancy", occupancy_sentence(arch, build.usage, build.reported_waves)});
  if (build.is_padded)
    table.add({"", fmt::format("the compiler claims {} registers, to hold it to that many waves",
                               vectors_used(arch.target.vector, build.usage))});
  if (build.block_is_assumed)
    table.add({"", fmt::format("assuming {} threads; give --block", build.usage.block_threads)});
  if (build.has_real_registers) {
    table.add({"", fmt::format("by the real compiler's {} {}", build.usage.vgprs, words.vgprs)});
  }
  if (const std::string step = next_step_sentence(arch, build.usage); !step.empty()) table.add({"", step});
  if (build.usage.cluster_blocks > 0) table.add({"Clusters", cluster_sentence(arch, build.usage)});
}

void add_rates(Table& table, const sim::Arch& arch, const sim::Timing& timing, const sim::Rates& rates) {
  const sim::Words& words = sim::words_of(arch);
  table.add({"Achieved", fmt::format("{} {}s per {}, with {} of their lanes active", rough(rates.achieved_waves_per_sm),
                                     words.wave, words.sm, percent(timing.active_lanes))});
  table.add({"Throughput",
             fmt::format("{} {} instructions, {} per cycle and {}; {} GFLOP/s", rough_count(timing.wave_instructions),
                         words.wave, rough(rates.instructions_per_cycle), words.sm, rough(rates.gflops))});
  table.add({"Bandwidth", fmt::format("DRAM {} GB/s ({} of peak), L2 {} GB/s", rough(rates.dram_gb_per_s),
                                      percent(rates.dram_gb_per_s / arch.dram.gb_per_s), rough(rates.l2_gb_per_s))});
  table.add({"Read hits", fmt::format("L1 {} (of {}), L2 {}", percent(rates.l1_hit_rate), bytes(timing.l1_bytes),
                                      percent(rates.l2_hit_rate))});
  const sim::RegisterAccesses vectors = timing.counters.registers.total(isa::Bank::Vector);
  const double reused = sim::share_of(vectors.reuse_hits, vectors.reads + vectors.reuse_hits);
  table.add(
      {"Operands",
       fmt::format("{} reads and {} writes of {}{}", rough_count(vectors.reads), rough_count(vectors.writes),
                   words.vgprs, reused > 0 ? "; the reuse cache serves " + percent(reused) + " of operands" : "")});
}

std::string activities(const sim::Arch& arch, const sim::Timing& timing, const sim::Rates& rates) {
  constexpr double kLeastShown = 0.02;
  constexpr int kBarWidth = 40;
  Table table("lrl");
  double rest = 0;
  for (const sim::Activity activity : sim::activities_by_time(timing.counters)) {
    const double share = rates.share(activity);
    if (share < kLeastShown) {
      rest += share;
    } else {
      table.add({phrase_for(arch, activity), percent(share), std::string(std::lround(share * kBarWidth), '#')});
    }
  }
  if (rest >= 0.005) table.add({"the rest", percent(rest), ""});
  return fmt::format("\nWhere the {}s' cycles went\n{}", sim::words_of(arch).wave, table.str("  "));
}

std::string memory_spaces(const sim::Arch& arch, const sim::MemoryCounters& memory) {
  std::uint64_t accesses = 0;
  for (const sim::SpaceCounters& space : memory.spaces) accesses += space.all_accesses();
  if (accesses == 0) return "";
  Table table("lrrrrrr");
  table.add({"Memory accesses", "share", "loads", "stores", "atomics", "efficiency", "hits"});
  for (std::size_t i = 0; i < memory.spaces.size(); ++i) {
    const sim::SpaceCounters& space = memory.spaces[i];
    if (space.all_accesses() == 0) continue;
    table.add({"  " + phrase_for(arch, static_cast<sim::Traffic>(i)),
               percent(sim::share_of(space.all_accesses(), accesses)), rough_count(space.accesses[0]),
               rough_count(space.accesses[1]), rough_count(space.accesses[2]),
               percent(sim::share_of(space.ideal_transactions, space.transactions)),
               space.lookups > 0 ? percent(sim::share_of(space.hits, space.lookups)) : "-"});
  }
  return "\n" + table.str();
}

std::string provenance(const sim::Arch& arch, const sim::Timing& timing) {
  const std::string blocks = counted(timing.grid.count(), sim::words_of(arch).block);
  const std::string mode = timing.mode == sim::RunMode::Sampled
                               ? fmt::format("Sampled: timed {} of {}", grouped(timing.timed_blocks), blocks)
                               : "Full run of " + blocks;
  return fmt::format("\n{}. {}\n", mode, printable(how_far_checked(arch)));
}

}  // namespace

std::string kernel_text(const sim::Arch& arch, const sim::Build& build, const sim::Timing* timing,
                        const std::vector<isa::LeastBudget>& least) {
  const sim::Words& words = sim::words_of(arch);
  const std::string title = (build.is_what_if ? std::string(sim::kWhatIf) + "\n\n" : "") +
                            printable(fmt::format("{} on {}", short_name(build.kernel().name), arch.target.name));
  Table summary("ll");
  add_build(summary, arch, build, least);
  if (timing == nullptr) return fmt::format("{}\n\n{}", title, summary.str());
  if (timing->mode == sim::RunMode::Functional) {
    return fmt::format("{}: ran {} and {} {} instructions, without timing\n\n{}", title,
                       counted(timing->grid.count(), words.block), rough_count(timing->wave_instructions), words.wave,
                       summary.str());
  }
  const sim::Rates rates = sim::rates_of(arch, *timing);
  add_rates(summary, arch, *timing, rates);
  return fmt::format("{}{}: {} ({} cycles)\n\n{}{}{}{}",
                     timing->stores_nothing ? std::string(kStoresNothing) + "\n\n" : "", title, duration(rates.time_us),
                     grouped(timing->cycles.count()), summary.str(), activities(arch, *timing, rates),
                     memory_spaces(arch, timing->counters.memory), provenance(arch, *timing));
}

}  // namespace gpusim::report
