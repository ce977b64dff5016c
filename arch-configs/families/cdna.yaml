# What AMD's CDNA GPUs have in common. Times are core cycles; docs/reference/architecture-files.md describes every key and names
# the sources that stand in brackets. [est] is an estimate.
vocabulary: amd

sm:  # [LLVM]
  wave_size: 64
  simds: 4
  waves_per_simd: 8
  barriers: 16
  threads_per_block: 1024
  compiler_reports_occupancy: true
vgprs: {per_lane: 512, granule: 8, max_per_wave: 256, smallest_cap: 16}  # [LLVM]
agprs: {file: unified, max_per_wave: 256, alignment: 4}                  # [LLVM]
sgprs:  # [LLVM]
  per_simd: 800
  granule: 16
  max_per_wave: 102
  reserved: 4
  compiler_steps: [80, 88, 100]
  compiler_top_waves: 10
shared:  # [PROF]
  bytes: 64 KiB
  max_per_block: 64 KiB
  granule: 512
  banks: 32
  pass_interval: 1
  atomic_interval: 2
  store_address_passes: 2  # stores of 4 and 16 bytes hold one of two ports for 8 and 20 cycles

isa:  # [LLVM]
  instruction_bytes: 6
  scalar_unit: full
  dependencies: wait_counters
  predicate_registers: 0
  convergence_registers: 0
  scalar_sources: 1
  tuple_alignment: 2
  spill_words: 1
  scratch_scalars: 4
  memory_counter_limit: 63
  shared_counter_limit: 15
  constant_operands: false
  has_logic3: false
  predication: false
  inline_immediates: 64
  named_barriers: false
  samplers: false

# The habits of LLVM 22, read from its output.
compiler:
  spends_cap: false
  schedules_past_cap: true
  splits_lives: false
  reorders_to_fit: false
  memory_lead: 800
  shared_lead: 128
  unrolled_size: 0
  predicated_size: 4

launch: {threads_along_axis: 4294967295}  # the 32 bits of a dispatch packet's grid size [LLVM]
dispatch: {launch_overhead: 4000, block_latency: 150, wave_interval: 0.55}  # [est, RRZE]

# A SIMD's turn comes every fourth cycle, and in it each of several waves may issue to a pipe of its own [PROF].
issue: {scheduler: oldest_first, simd_interval: 0, wave_interval: 4}
register_file: {banks: 4}  # [est]

# The counts of sequences are those of LLVM 22.
instructions:
  f32: {pipe: vector, interval: 4, latency: 4}               # [ROCM]
  f64: {pipe: vector, interval: 4, latency: 4}               # [ROCM]
  int_mul: {pipe: vector, interval: 4, latency: 4}           # [LLVM]
  transcendental: {pipe: vector, interval: 16, latency: 16}  # [CLRX]
  matrix: {pipe: matrix, interval: 32, latency: 40}          # 16x16x16 [MFMA]
  scalar: {pipe: scalar, interval: 4, latency: 4}            # [CLRX]
  special: {pipe: none, count: 0, interval: 0, latency: 0}   # a wave starts with them in registers
  move: {as: f32}
  int_add: {as: f32}
  logic: {as: f32}
  compare: {as: f32}
  bit_field: {as: f32}
  bit_count: {as: f32}
  wide_mul: {as: int_mul}
  int_div: {as: f32, count: 24}
  int64_mul: {as: int_mul, count: 4}
  int64_div: {as: f32, count: 130}
  f16: {as: f32}
  scaled_transcendental: {as: f32, count: 5, interval: 32, latency: 32}
  two_step_transcendental: {as: f32, count: 2, interval: 20, latency: 20}
  f32_div: {as: f32, count: 11, interval: 56, latency: 56}
  f32_root: {as: f32, count: 14, interval: 68, latency: 68}
  f64_div: {as: f64, count: 14}
  convert: {as: f32}
  simple_convert: {as: f32}
  lane: {as: f32}
  vote: {as: f32, count: 2}
  reduce: {as: f32, count: 7, interval: 40, latency: 56}
  match: {as: f32, count: 100}
  shuffle: {pipe: shared, interval: 2, latency: 52}         # [est]
  global: {pipe: memory, interval: 4, latency: 120}         # [RRZE]
  shared: {pipe: shared, interval: 2, latency: 48}          # [MT4G]
  constant: {as: global}                                    # lanes that differ load as from global memory
  scalar_load: {pipe: constant, interval: 1, latency: 44}   # [MT4G]
  texture: {pipe: texture, interval: 16, latency: 200}      # [est]
  branch: {pipe: branch, interval: 4, latency: 20}          # [CLRX]
  call: {as: branch, count: 4, latency: 40}
  mask: {as: scalar}
  exit: {as: scalar}
  wait: {pipe: none, interval: 0, latency: 1}
  barrier: {pipe: branch, interval: 4, latency: 16}         # [est]

line_bytes: 64  # [MT4G]
sector_bytes: 64
l1:
  bytes: 16 KiB        # [ROCM]
  ways: 16             # [est]
  bytes_per_cycle: 64  # [PROF]
  lines_per_cycle: 4   # [RRZE]
  takes_quads: true    # [GCN, RRZE]
  write_allocate: true
  queue_cycles: 64     # [est]
  reads_in_flight: 256
  writes_in_flight: 256
  fill_bytes_per_cycle: 64
  store_bytes_per_cycle: 64
constant_cache: {bytes: 16 KiB, line_bytes: 64, miss_latency: 130}  # the scalar cache [ROCM, MT4G]
l2: {bytes: 8 MiB, ways: 16, slices: 32, atomic_interval: 4}        # [ROCM, PROF]
dram: {fetch_bytes: 64}
