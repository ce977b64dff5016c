# What NVIDIA's GPUs from Volta on have in common. Times are core cycles; docs/reference/architecture-files.md describes every
# key and names the sources that stand in brackets. [probe] is measured on an H100, [est] is an estimate.
vocabulary: nvidia

sm: {wave_size: 32, simds: 4, waves_per_simd: 16, blocks: 32, threads_per_block: 1024}  # [OCC]
vgprs: {per_lane: 512, granule: 8, max_per_wave: 255, reserved: 2, smallest_cap: 24}    # [OCC, NAK]
sgprs: {max_per_wave: 63}                                                               # uniform registers [NAK]
shared:  # [OCC, probe]
  granule: 128
  reserved_per_block: 1 KiB
  banks: 32
  pass_interval: 1
  atomic_interval: 1
  merges_pairs: true

isa:
  instruction_bytes: 16
  scalar_unit: basic
  dependencies: scoreboard
  predicate_registers: 7     # [NAK]
  convergence_registers: 16  # [NAK]
  scratch_vectors: 1         # R1
  threads_apart: true

# The habits of ptxas 13, read from its output.
compiler:
  spends_cap: true
  splits_lives: false
  reuses_slots: false
  reorders_to_fit: true
  memory_lead: 400
  shared_lead: 64
  unrolled_size: 192
  predicated_size: 12

launch: {grid_x: 2147483647, grid_yz: 65535, block_z: 64, static_shared_bytes: 48 KiB}  # [GUIDE]
dispatch:  # [probe]
  launch_overhead: 4500
  block_latency: 300
  sm_block_interval: 157
  sm_wave_interval: 5.5

# ptxas picks registers to suit the two banks, so the built-in allocator's code is charged the conflicts that ptxas's shows.
issue:
  scheduler: greedy_then_oldest
  simd_interval: 1
  wave_interval: 1
  predicate_to_branch: 9  # [probe]
  branch_not_taken: 5     # [probe]
  operand_reuse: true     # [HUERTA]
  two_operand_stall: 0.15    # [probe]
  three_operand_stall: 0.75  # [probe]
  operand_window: 3   # [HUERTA]
  source_release: 10  # [HUERTA]
register_file: {banks: 2}  # [HUERTA]

# The counts of sequences are those of ptxas 13's usual path. Their temporaries are what they add to the least cap without spills.
instructions:
  f32: {pipe: vector, interval: 1, latency: 4}                       # [probe]
  f64: {pipe: double, interval: 2, latency: 8}                       # [probe]
  logic: {pipe: integer, interval: 2, latency: 4}                    # [probe]
  int_mul: {pipe: multiply, interval: 2, latency: 4}                 # [probe]
  transcendental: {pipe: transcendental, interval: 8, latency: 17}   # [probe]
  matrix: {pipe: matrix, interval: 6, latency: 26}                   # [probe]
  scalar: {pipe: scalar, interval: 2, latency: 6}                    # [est]
  special: {pipe: scalar, interval: 2, latency: 25}                  # [est]
  # ptxas spreads moves and additions over the integer and the multiply pipes.
  move: {as: f32}
  int_add: {as: f32}
  compare: {as: logic}
  bit_field: {as: logic, count: 2, depth: 2}
  bit_count: {as: transcendental}
  wide_mul: {as: int_mul, interval: 4, latency: 6}
  int_div: {as: int_mul, count: 20, interval: 20, latency: 110, hold: 60}
  int64_mul: {as: int_mul, count: 4, depth: 3}
  int64_div: {as: int_mul, count: 70, depth: 60, interval: 70, temporaries: 8}
  f16: {as: f32}
  scaled_transcendental: {as: transcendental, count: 4, interval: 8, latency: 38}
  two_step_transcendental: {as: transcendental, count: 2, interval: 8, latency: 22}
  f32_div: {as: transcendental, count: 10, interval: 18, latency: 57, hold: 55, temporaries: 6}  # [probe]
  f32_root: {as: transcendental, count: 10, interval: 8, latency: 55, hold: 50, temporaries: 3}
  f64_div: {as: f64, count: 16, depth: 14, temporaries: 12}
  convert: {as: transcendental}  # [probe]
  simple_convert: {as: logic}
  lane: {as: logic, latency: 12}
  vote: {as: logic, latency: 12}
  reduce: {as: transcendental, latency: 30}
  match: {as: transcendental, interval: 16, latency: 40}
  shuffle: {pipe: shared, interval: 1, latency: 26}     # [probe]
  global: {pipe: memory, interval: 2, latency: 32}      # [probe]
  shared: {pipe: shared, interval: 1, latency: 23}      # [probe]
  constant: {pipe: constant, interval: 2, latency: 34}  # [probe]
  scalar_load: {as: scalar}
  texture: {pipe: texture, interval: 8, latency: 123}   # [probe]
  branch: {pipe: branch, interval: 1, latency: 10}      # [probe]
  call: {as: branch, count: 2, latency: 24}
  mask: {pipe: branch, interval: 1, latency: 1}
  exit: {pipe: branch, interval: 1, latency: 5}
  wait: {pipe: none, interval: 0, latency: 1}
  barrier: {pipe: constant, interval: 2, latency: 14}   # [probe]

line_bytes: 128  # [MT4G]
sector_bytes: 32
l1:
  ways: 8               # [est]
  bytes_per_cycle: 128  # [RRZE]
  lines_per_cycle: 4    # [probe]
  banked: true          # [probe]
  write_allocate: true
  queue_cycles: 32      # [HUERTA]
  reads_in_flight: 1024
  writes_in_flight: 192
  fill_bytes_per_cycle: 128
  store_bytes_per_cycle: 32
instruction_cache: {bytes: 32 KiB, fill_bytes_per_cycle: 5.7}     # [probe]
constant_cache: {bytes: 2 KiB, line_bytes: 64, miss_latency: 80}  # [MT4G]
l2: {ways: 16, atomic_interval: 1.2}
dram: {fetch_bytes: 64}
