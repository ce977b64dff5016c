# Times are core cycles. Latencies are those of the L40, the same chip; what is not given here is as on Hopper.
extends: families/nvidia.yaml
description: NVIDIA GeForce RTX 4090
aliases: [sm_89]
machine_code: sm_89
validation: estimated
sms: 128
clock_mhz: 2520  # [FX3D]

sm: {waves_per_simd: 12, blocks: 24}             # [OCC]
shared: {bytes: 100 KiB, max_per_block: 99 KiB}  # [OCC]
instructions:
  f64: {interval: 64, latency: 80}     # 2 lanes an SM [est]
  matrix: {interval: 16, latency: 33}  # [est]
  global: {latency: 34}                # [RRZE]
l1:
  bytes: 128 KiB  # [est]
  carve_outs: [8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB]
l2:
  bytes: 72 MiB                # [est]
  slices: 36
  latency: 272                 # [RRZE]
  read_bytes_per_cycle: 2100   # 5300 GB/s [RRZE]
  write_bytes_per_cycle: 1500  # [est]
dram:
  bytes: 24 GiB  # the data sheet, as is the next
  bus_bits: 384
  gb_per_s: 1008  # 88% of it is reached [FX3D]
  channels: 24
  latency: 600    # [RRZE]
  refresh_period: 4800  # [est]
  refresh_cycles: 290
  write_batch_bytes: 2 KiB
  turnaround: 25
