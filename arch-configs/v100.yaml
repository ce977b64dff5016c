# Times are core cycles. What is not given here is as on Hopper.
extends: families/nvidia.yaml
description: NVIDIA V100 PCIe
aliases: [sm_70]
machine_code: sm_70
validation: published
sms: 80          # [MT4G]
clock_mhz: 1380  # [CLPEAK]

sgprs: {max_per_wave: 0}  # uniform registers came with Turing
shared: {bytes: 96 KiB, max_per_block: 96 KiB, granule: 256, reserved_per_block: 0}  # [OCC]
isa: {scalar_unit: none}
dispatch: {launch_overhead: 3500, block_latency: 280, sm_block_interval: 80}  # [est]
issue: {two_operand_stall: 0, three_operand_stall: 0.1}  # its two banks are 64 bits wide [est]
instructions:
  f32: {interval: 2}                     # 64 lanes an SM [GUIDE]
  f64: {interval: 4}                     # [RRZE]
  move: {as: f32, interval: 1}
  int_add: {as: logic}
  int_mul: {pipe: vector}
  simple_convert: {as: transcendental}
  matrix: {interval: 16, latency: 40}    # 509 multiply-adds a cycle and SM [ACCEL]
  reduce: {as: shuffle, count: 10, depth: 5, interval: 5}
  global: {latency: 28}                  # [RRZE]
l1:
  bytes: 128 KiB  # [GUIDE]
  carve_outs: [0, 8 KiB, 16 KiB, 32 KiB, 64 KiB, 96 KiB]
l2:
  bytes: 6 MiB                # [MT4G]
  slices: 64
  latency: 210                # [RRZE]
  read_bytes_per_cycle: 1775  # 2450 GB/s [RRZE]
  write_bytes_per_cycle: 1500 # [est]
dram:
  bytes: 16 GiB  # the data sheet, as is the next
  bus_bits: 4096
  gb_per_s: 900  # [FX3D]
  channels: 32
  latency: 420   # [RRZE]
  refresh_period: 5400  # [est]
  refresh_cycles: 160
  write_batch_bytes: 2 KiB
  turnaround: 16
