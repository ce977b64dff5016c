# A made-up GPU with round numbers, for lessons and for working cycle counts out by hand.
# Times are core cycles. docs/reference/architecture-files.md describes every key.
description: A small teaching GPU with round numbers
vocabulary: amd
validation: estimated
sms: 4
clock_mhz: 1000

sm: {wave_size: 64, simds: 4, waves_per_simd: 10, threads_per_block: 1024}
vgprs: {per_lane: 256, granule: 16, max_per_wave: 256, smallest_cap: 8}
sgprs: {per_simd: 800, granule: 16, max_per_wave: 102}
shared: {bytes: 64 KiB, max_per_block: 64 KiB, granule: 256, banks: 32, pass_interval: 1, atomic_interval: 2}

isa:
  scalar_unit: full
  dependencies: scoreboard
  predicate_registers: 0
  convergence_registers: 0
  scalar_sources: 2
  tuple_alignment: 1
  spill_words: 1

dispatch: {launch_overhead: 0, block_latency: 100}
issue: {scheduler: greedy_then_oldest, simd_interval: 1, wave_interval: 1, register_banks: 4, bank_ports: 1}

instructions:
  f32: {pipe: vector, interval: 1, latency: 4}
  f64: {pipe: double, interval: 2, latency: 8}
  transcendental: {pipe: transcendental, interval: 4, latency: 16}
  matrix: {pipe: matrix, interval: 16, latency: 32}
  scalar: {pipe: scalar, interval: 1, latency: 1}
  move: {as: f32}
  special: {as: f32}
  int_add: {as: f32}
  logic: {as: f32}
  compare: {as: f32}
  bit_field: {as: f32}
  bit_count: {as: f32}
  int_mul: {as: f32}
  wide_mul: {as: f32}
  int_div: {as: f32, count: 20, depth: 10}
  int64_mul: {as: f32, count: 4, depth: 2}
  int64_div: {as: f32, count: 100, depth: 50}
  f16: {as: f32}
  scaled_transcendental: {as: transcendental}
  two_step_transcendental: {as: transcendental}
  f32_div: {as: f32, count: 10, depth: 10}
  f32_root: {as: f32, count: 10, depth: 10}
  f64_div: {as: f64, count: 10, depth: 10}
  convert: {as: f32}
  simple_convert: {as: f32}
  lane: {as: f32}
  vote: {as: f32}
  reduce: {as: f32, count: 5, depth: 5}
  match: {as: f32, count: 32, depth: 8}
  shuffle: {as: shared}
  global: {pipe: memory, interval: 1, latency: 20}
  shared: {pipe: shared, interval: 1, latency: 20}
  constant: {pipe: constant, interval: 1, latency: 20}
  scalar_load: {as: constant}
  texture: {pipe: texture, interval: 16, latency: 100}
  branch: {pipe: branch, interval: 1, latency: 4}
  call: {as: branch}
  mask: {as: scalar}
  exit: {as: scalar}
  wait: {as: scalar}
  barrier: {pipe: branch, interval: 1, latency: 10}

line_bytes: 128
sector_bytes: 128
l1:
  bytes: 16 KiB
  ways: 4
  bytes_per_cycle: 256
  lines_per_cycle: 1
  write_allocate: true
  queue_cycles: 16
  reads_in_flight: 128
  writes_in_flight: 128
  fill_bytes_per_cycle: 128
  store_bytes_per_cycle: 128
constant_cache: {bytes: 8 KiB, line_bytes: 64, miss_latency: 0}
l2:
  bytes: 512 KiB
  ways: 16
  slices: 1
  latency: 100
  read_bytes_per_cycle: 128
  write_bytes_per_cycle: 128
  atomic_interval: 2
dram: {channels: 1, latency: 400, gb_per_s: 64, fetch_bytes: 128}
