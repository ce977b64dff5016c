# RDNA 3 in wave32. One "SM" here is a workgroup processor of two CUs. Times are core cycles; cache latencies are from
# the RX 6900 XT. Dual issue and the cache of each shader array are left out.
extends: families/cdna.yaml
description: AMD Radeon RX 7900 XTX
aliases: [gfx1100]
machine_code: gfx1100
validation: estimated
sms: 48          # [ROCM]
clock_mhz: 2500  # [FX3D]

sm: {wave_size: 32, waves_per_simd: 16, barriers: 32}  # [LLVM]
vgprs: {per_lane: 1536, granule: 24}                   # [LLVM]
agprs: {file: none}
sgprs: {per_simd: 0, max_per_wave: 106, reserved: 2, compiler_steps: []}  # [LLVM]
shared: {bytes: 128 KiB, granule: 1 KiB, store_address_passes: 0}  # [ROCM, MESA]
isa:  # [LLVM]
  scalar_sources: 2
  tuple_alignment: 1
  spill_words: 4
  scratch_scalars: 0
  shared_counter_limit: 63
  stores_count_as_memory: false
  samplers: true
dispatch: {launch_overhead: 6000, wave_interval: 0.25}  # [est]
issue: {simd_interval: 1, wave_interval: 1}
instructions:  # [LLVM]
  f32: {interval: 1, latency: 5}
  f64: {pipe: double, interval: 32, latency: 38}
  int_mul: {interval: 4, latency: 8}
  transcendental: {pipe: transcendental, interval: 4, latency: 10}
  matrix: {pipe: vector, interval: 16, latency: 32}  # half a 16x16x16 [MFMA]
  scalar: {interval: 1, latency: 2}
  int_div: {as: f32, count: 24, depth: 14}
  scaled_transcendental: {as: transcendental, count: 5, interval: 4, latency: 28}
  two_step_transcendental: {as: transcendental, count: 2, interval: 4, latency: 15}
  f32_div: {as: f32, count: 11, depth: 10}
  f32_root: {as: f32, count: 14, depth: 10}
  reduce: {as: f32, count: 6, depth: 6}
  shuffle: {interval: 1}
  global: {interval: 1, latency: 72}      # [RRZE]
  shared: {interval: 1, latency: 50}      # [est]
  scalar_load: {latency: 40}              # [est]
  texture: {interval: 4, latency: 110}    # [est]
  branch: {interval: 1}
  barrier: {interval: 1}
line_bytes: 128  # [MESA]
l1: {bytes: 64 KiB, bytes_per_cycle: 256, lines_per_cycle: 2, takes_quads: false, fill_bytes_per_cycle: 128}  # [ROCM, est]
l2:
  bytes: 6 MiB                 # [ROCM]
  slices: 24
  latency: 220                 # [RRZE]
  read_bytes_per_cycle: 2700   # [est]
  write_bytes_per_cycle: 1500  # [est]
l3: {bytes: 96 MiB, ways: 16, latency: 375, bytes_per_cycle: 1000}  # [ROCM, CNC, est]
dram:
  bytes: 24 GiB  # the data sheet, as is the next
  bus_bits: 384
  gb_per_s: 960  # [FX3D]
  channels: 24
  latency: 620   # [est]
  refresh_period: 4800  # [est]
  refresh_cycles: 290
  write_batch_bytes: 2 KiB
  turnaround: 16
