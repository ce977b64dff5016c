# Written by tools/calibrate/fit.py. Times are core cycles, sizes bytes; each figure names its probes.
extends: families/hopper.yaml
description: NVIDIA H100 80GB HBM3
aliases: [sm_90, sm_90a]
validation: measured

sms: 132                                # the driver
clock_mhz: 1980                         # the driver
constant_cache:
  miss_latency: 79                      # constant_miss
dispatch:
  launch_overhead: 4560                 # empty
  sm_block_interval: 157                # launch_32
  block_latency: 284                    # turn_idle_32
  sm_wave_interval: 6.1                 # turn_idle_1024
dram:
  channels: 80                          # the driver
  bus_bits: 5120                        # the driver
  gb_per_s: 3352                        # the driver
  bytes: 85017493504                    # the driver
  refresh_cycles: 310                   # read_256m
  latency: 572                          # chase_dram
  write_batch_bytes: 26624              # copy_4_warps, copy_8_warps, copy_16_warps, mix_1_1_16_warps, mix_2_1_16_warps, mix_1_2_16_warps, barrier_copies_16_warps, barrier_copies_32_warps
  activate_interval: 5                  # dram_stride_1056
  turnaround: 215                       # copy_32_warps, copy_64_warps
instruction_cache:
  fill_bytes_per_cycle: 10.9            # code_8_passes
instructions:
  f32.interval: 1                       # ffma_rate
  f32.latency: 4                        # ffma_latency
  f64.interval: 2                       # dfma_rate
  f64.latency: 8                        # dfma_latency
  int_mul.interval: 2                   # imad_rate
  int_mul.latency: 4                    # imad_latency
  logic.interval: 2                     # shift_rate
  logic.latency: 4                      # shift_latency
  transcendental.interval: 8            # mufu_rate
  transcendental.latency: 17            # mufu_latency
  matrix.interval: 6                    # mma_rate
  matrix.latency: 26                    # mma_latency
  shuffle.interval: 1                   # shuffle_rate
  shuffle.latency: 26                   # shuffle_latency
  shared.interval: 1                    # shared_rate
  shared.latency: 23                    # shared_latency
  barrier.interval: 2                   # barrier_rate
  barrier.latency: 13                   # barrier_latency
  texture.interval: 8                   # texture_rate
  texture.latency: 123                  # texture_latency
  constant.interval: 2                  # constant_rate_4
  constant.latency: 28                  # constant_latency
  global.interval: 1                    # l1_stride_1, frames_96k_alone
  global.latency: 33                    # chase_l1
issue:
  two_operand_stall: 0.11               # two_operands
  three_operand_stall: 0.8              # three_operands
  wide_mul_stall: 2.7                   # wide_alone, wide_beside_fadd, wide_beside_shift, wide_beside_one_shift, wide_beside_one_fadd, wide_beside_imad
l1:
  lines_per_cycle: 3.5                  # l1_stride_33
  store_bytes_per_cycle: 32             # one_sm_store_wide
  fill_bytes_per_cycle: 128             # one_sm_l2_wide
  reads_in_flight: 896                  # one_sm_dram_sectors
  writes_in_flight: 224                 # one_sm_store_lines
l2:
  bytes: 52428800                       # the driver
  slices: 80                            # the driver
  latency: 277                          # chase_l2
  read_bytes_per_cycle: 4010            # read_4m, l2_load_sectors
  write_bytes_per_cycle: 2080           # write_4m
  request_interval: 1.06                # l2_load_lines
  local_write_bytes_per_cycle: 1990     # local_update_8, local_update_32
  atomic_interval: 1.2                  # atomic_one_line
shared:
  bytes: 233472                         # the driver
  max_per_block: 232448                 # the driver
  atomic_interval: 1                    # shared_atomic_four_way
sm:
  blocks: 32                            # the driver
  waves_per_simd: 16                    # the driver
