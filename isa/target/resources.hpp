// What an SM has to share among its resident waves.
#pragma once

#include <vector>

namespace gpusim::isa {

// Where accumulation registers (AGPRs) live.
enum class AgprFile { None, Split, Unified };

// One SIMD's vector registers. Counts are per lane.
struct VectorFile {
  int registers = 256;
  int granule = 1;
  // Register counts that are rounded to twice the granule (Fermi).
  std::vector<int> double_granule_at;
  int max_per_wave = 256;
  // Taken by the hardware out of every budget, and included in every reported count.
  int reserved = 0;
  // The vendor's compiler raises a lower cap to this.
  int smallest_cap = 1;
  AgprFile agpr_file = AgprFile::None;
  int max_agprs = 0;
  // In a unified file, AGPRs start at a multiple of this.
  int agpr_alignment = 1;
};

// One SIMD's scalar registers.
struct ScalarFile {
  // 0 where every wave slot has its own, so that they never limit occupancy.
  int registers = 0;
  int granule = 1;
  // Numbered registers that code may use; 0 where there is no scalar bank.
  int max_per_wave = 0;
  // Special registers (VCC and the like) that every reported count includes on top of the numbered ones.
  int reserved = 0;
  // The compiler's own table: the most SGPRs for a full SIMD, for one wave fewer, and so on.
  std::vector<int> compiler_steps;
  // The waves that the first of `compiler_steps` stands for.
  int compiler_top_waves = 0;
};

// Shared memory (LDS) as a resource, in bytes.
struct SharedPool {
  int bytes = 0;
  int max_per_block = 0;
  int granule = 1;
  // Taken by the driver for every block.
  int reserved_per_block = 0;
};

struct Slots {
  int waves_per_simd = 1;
  // 0 where only wave slots limit the blocks.
  int blocks_per_sm = 0;
  // Each block of several waves holds one, or as many as it names; 0 where they never run out.
  int barriers_per_sm = 0;
  int threads_per_block = 1024;
};

// All that decides how many waves one SM (CU) keeps resident.
struct SmResources {
  int wave_size = 32;
  int simds = 4;
  VectorFile vector;
  ScalarFile scalar;
  SharedPool shared;
  Slots slots;
  // The vendor's compiler prints an occupancy of its own, which can exceed the hardware's (LLVM).
  bool compiler_reports_occupancy = false;
};

}  // namespace gpusim::isa
