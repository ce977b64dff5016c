# Fermi, with 48 KiB of shared memory and ECC off. Times are cycles of the shader clock.
extends: families/nvidia.yaml
description: NVIDIA Tesla C2050
aliases: [sm_20]
machine_code: sm_20
validation: estimated
sms: 14          # [DMA]
clock_mhz: 1150  # [DMA]

sm: {simds: 2, waves_per_simd: 24, blocks: 8}  # [OCC, GSIM]
vgprs:  # [OCC]
  granule: 2
  double_granule_at: [21, 22, 29, 30, 37, 38, 45, 46]
  max_per_wave: 63
  reserved: 0
  smallest_cap: 16
sgprs: {max_per_wave: 0}
shared: {bytes: 48 KiB, max_per_block: 48 KiB, reserved_per_block: 0, pass_interval: 2, atomic_interval: 40}  # [OCC]
isa: {instruction_bytes: 8, threads_apart: false, scalar_unit: none, matrix_unit: false, has_logic3: false, has_add3: false}
launch: {grid_x: 65535}  # [GUIDE]
dispatch: {launch_overhead: 4000, block_latency: 200, sm_block_interval: 30}  # [est]
issue:  # [est]
  scheduler: loose_round_robin
  simd_interval: 2
  wave_interval: 6
  predicate_to_branch: 0
  two_operand_stall: 0
  three_operand_stall: 0
instruction_cache: {bytes: 0}
instructions:  # [est]
  f32: {interval: 2, latency: 18}  # [VOLKOV]
  f64: {pipe: vector, interval: 4, latency: 22}
  f16: {as: f32, count: 3, depth: 3}
  logic: {pipe: vector, interval: 2, latency: 18}
  int_mul: {pipe: vector, interval: 4, latency: 18}
  wide_mul: {as: int_mul, count: 2}
  int_div: {as: int_mul, count: 16, depth: 12}
  special: {latency: 24}
  transcendental: {interval: 16, latency: 22}
  scaled_transcendental: {as: transcendental, count: 4, interval: 16, latency: 76}
  two_step_transcendental: {as: transcendental, count: 2, interval: 16, latency: 40}
  f32_div: {as: f32, count: 14, depth: 10}
  f32_root: {as: f32, count: 12, depth: 8}
  convert: {as: int_mul}
  simple_convert: {as: int_mul}
  reduce: {as: shuffle, count: 15, depth: 5}
  match: {as: logic, count: 96, depth: 32}
  shuffle: {count: 2, interval: 4, latency: 60}  # through shared memory
  global: {interval: 2, latency: 60}
  shared: {interval: 2, latency: 36}
  constant: {latency: 46}
  texture: {interval: 16, latency: 220}
  branch: {latency: 32}
  barrier: {latency: 36}
l1:  # [GSIM]
  bytes: 16 KiB
  ways: 4
  bytes_per_cycle: 64
  lines_per_cycle: 0.5
  banked: false
  reads_in_flight: 128  # [est]
  writes_in_flight: 128
  fill_bytes_per_cycle: 32
  store_bytes_per_cycle: 16
constant_cache: {bytes: 8 KiB}  # [GSIM]
l2:
  bytes: 768 KiB             # [GSIM]
  slices: 6
  latency: 300               # [est]
  read_bytes_per_cycle: 200  # [est]
  write_bytes_per_cycle: 200
  atomic_interval: 8
dram:
  bytes: 3 GiB  # the data sheet, as is the next
  bus_bits: 384
  gb_per_s: 144  # 123 of it is reached [DMA]
  channels: 6
  latency: 560   # [est]
  fetch_bytes: 128
  refresh_period: 4500  # [est]
  refresh_cycles: 200
  write_batch_bytes: 2 KiB
  turnaround: 30
