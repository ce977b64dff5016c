# Times are core cycles.
extends: families/cdna.yaml
description: AMD Instinct MI100
aliases: [gfx908]
machine_code: gfx908
validation: published
checked: Those are memory's latency and bandwidth; no whole kernel, and no cost of spills.
sms: 120         # [ROCM]
clock_mhz: 1502  # [MT4G]

sm: {waves_per_simd: 10}                     # [LLVM]
vgprs: {per_lane: 256, granule: 4}           # [LLVM]
agprs: {file: split}                         # [LLVM]
isa: {tuple_alignment: 1, matrix_in_vectors: false}
dispatch: {wave_interval: 0.625}             # 1.6 waves a cycle [RRZE]
instructions:
  f64: {interval: 8, latency: 8}             # [ROCM]
  int_mul: {interval: 16, latency: 16}       # [CLRX]
  global: {latency: 128}                     # [RRZE]
constant_cache: {miss_latency: 156}          # [MT4G]
l2:
  latency: 260                 # [RRZE]
  read_bytes_per_cycle: 1800   # 2700 GB/s [RRZE]
  write_bytes_per_cycle: 1800  # [est]
dram:
  bytes: 32 GiB  # the data sheet, as is the next
  bus_bits: 4096
  gb_per_s: 1228  # [FX3D]
  channels: 32
  latency: 530    # [RRZE]
  request_overhead: 0.45  # 901 to 1041 GB/s are reached [RRZE, ROOF]
  refresh_period: 5850    # [est]
  refresh_cycles: 390
  write_batch_bytes: 2 KiB
  turnaround: 8
  tlb_reach: 64 MiB       # [RRZE]
  tlb_miss_latency: 90
