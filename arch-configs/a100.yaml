# Times are core cycles. What is not given here is as on Hopper.
extends: families/nvidia.yaml
description: NVIDIA A100 SXM, 80 GB
aliases: [sm_80]
machine_code: sm_80
validation: published
sms: 108         # [MT4G]
clock_mhz: 1410  # [MT4G]

shared: {bytes: 164 KiB, max_per_block: 163 KiB}  # [OCC]
dispatch: {launch_overhead: 3500, block_latency: 200, sm_block_interval: 110}  # [est]
instructions:
  f32: {interval: 2}                     # 64 lanes an SM [GUIDE]
  f64: {interval: 4}                     # 32 lanes
  move: {as: f32, interval: 1}
  int_add: {as: logic}
  int_mul: {pipe: vector}
  simple_convert: {as: transcendental}
  matrix: {interval: 8}                  # [est]
l1:
  bytes: 192 KiB  # [GUIDE]
  carve_outs: [8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB]
l2:
  bytes: 40 MiB               # [MT4G]
  slices: 80
  partitions: 2
  latency: 204                # [RRZE]
  far_latency: 206            # [RRZE]
  read_bytes_per_cycle: 3880  # 5470 GB/s [RRZE]
  write_bytes_per_cycle: 2000 # [est]
dram:
  bytes: 80 GiB  # the data sheet, as is the next
  bus_bits: 5120
  gb_per_s: 2039  # [FX3D]
  channels: 80
  latency: 430    # 550 on average over both partitions [RRZE]
  refresh_period: 5500  # [est]
  refresh_cycles: 370
  write_batch_bytes: 2 KiB
  turnaround: 16
