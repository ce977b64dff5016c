# Times are core cycles.
extends: families/cdna.yaml
description: AMD Instinct MI300X
aliases: [gfx942]
machine_code: gfx942
validation: published
checked: Memory's rates match, and whole kernels are about a quarter off; the cost of spills is not checked.
sms: 304         # [ROCM]
clock_mhz: 2100  # [MT4G]

sgprs: {reserved: 6}                        # [LLVM]
isa: {spill_words: 4, scratch_scalars: 0}   # [LLVM]
dispatch:
  dies: 8                # [ROCM]
  launch_overhead: 6500  # what `fp32_throughput` takes with no work [MGPU]
  block_interval: 1      # `empty_kernel` [MGPU]
  wave_interval: 0.136   # 7.35 waves a cycle [RRZE]
instructions:
  matrix: {interval: 16, latency: 24, slow_forms: 2}  # [MFMA]
  global: {latency: 116}                    # [RRZE]
line_bytes: 128                             # [MT4G]
l1: {bytes: 32 KiB, bytes_per_cycle: 128}   # [ROCM, PROF]
l2:  # each of the eight dies has its own [ROCM]
  bytes: 32 MiB
  partitions: 8
  slices: 128
  latency: 210                 # [RRZE]
  read_bytes_per_cycle: 7330   # 15400 GB/s [MT4G]
  write_bytes_per_cycle: 6000  # [est]
l3:
  bytes: 256 MiB         # [ROCM]
  ways: 16               # [est]
  latency: 452           # [RRZE]
  bytes_per_cycle: 2600  # reads reach 5450 GB/s [RRZE]
  turnaround: 0.035      # scale and triad reach 4200 and 4050 GB/s [RRZE]
dram:
  bytes: 192 GiB  # the data sheet, as is the next
  bus_bits: 8192
  gb_per_s: 5300  # [FX3D]
  channels: 128
  fetch_bytes: 128  # L2 reads whole lines [PROF]
  latency: 720    # [RRZE]
  request_overhead: 1.1  # 4199 GB/s are reached [RRZE]
  refresh_period: 8200   # [est]
  refresh_cycles: 550
  write_batch_bytes: 2 KiB
  turnaround: 12
  tlb_reach: 64 MiB      # [RRZE]
  tlb_miss_latency: 150
