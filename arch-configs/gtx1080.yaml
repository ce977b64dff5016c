# Times are core cycles. Latencies are those of the Quadro P6000, the same generation.
extends: families/nvidia.yaml
description: NVIDIA GeForce GTX 1080
aliases: [sm_61]
machine_code: sm_61
validation: estimated
sms: 20          # [CLPEAK]
clock_mhz: 1733  # [CLPEAK]

vgprs: {reserved: 0, smallest_cap: 16}
sgprs: {max_per_wave: 0}
shared: {bytes: 96 KiB, max_per_block: 48 KiB, granule: 256, reserved_per_block: 0}  # [OCC]
isa: {instruction_bytes: 11, threads_apart: false, scalar_unit: none, matrix_unit: false}  # three instructions and their control word in 32
dispatch: {launch_overhead: 4000, block_latency: 200, sm_block_interval: 30}  # [est]
instructions:  # [est]
  f32: {latency: 6}
  f64: {interval: 32, latency: 48}  # 4 lanes an SM [CLPEAK]
  f16: {as: f32, count: 3, depth: 3}
  logic: {pipe: vector, interval: 1, latency: 6}
  int_mul: {pipe: vector, count: 3, interval: 3, latency: 18}
  wide_mul: {as: int_mul, count: 4, interval: 4, latency: 24}
  transcendental: {interval: 4, latency: 14}
  simple_convert: {as: transcendental}
  reduce: {as: shuffle, count: 10, depth: 5, interval: 5}
  match: {as: logic, count: 96, depth: 32}
  global: {latency: 84}  # [MT4G]
  shared: {latency: 28}
issue: {two_operand_stall: 0, three_operand_stall: 0.1}  # four banks [est]
register_file: {banks: 4}  # [est]
l1:  # [est]
  bytes: 48 KiB  # [GUIDE]
  bytes_per_cycle: 64
  lines_per_cycle: 1
  banked: false
  write_allocate: false
  reads_in_flight: 256
  fill_bytes_per_cycle: 64
l2:
  bytes: 2 MiB                # [est]
  slices: 16
  latency: 225                # [MT4G]
  read_bytes_per_cycle: 490   # [MT4G]
  write_bytes_per_cycle: 400  # [est]
dram:
  bytes: 8 GiB  # the data sheet, as is the next
  bus_bits: 256
  gb_per_s: 320  # 237 of it is reached [CLPEAK]
  channels: 8
  latency: 400   # [MT4G]
  fetch_bytes: 32
  request_overhead: 1.3
  refresh_period: 3300  # [est]
  refresh_cycles: 190
  write_batch_bytes: 2 KiB
  turnaround: 16
