# Written by tools/calibrate/fit.py. Times are core cycles, sizes bytes; each figure names its probes.
extends: h100.yaml
description: NVIDIA H200
validation: measured

dispatch:
  launch_overhead: 3010                 # empty, launch_32, launch_256
dram:
  channels: 94                          # the driver
  bus_bits: 6016                        # the driver
  gb_per_s: 4814                        # the driver
  bytes: 150109880320                   # the driver
  refresh_cycles: 240                   # read_256m
  latency: 558                          # chase_dram
  activate_interval: 4.8                # dram_stride_1056
  turnaround: 410                       # copy_32_warps, copy_64_warps
l2:
  bytes: 62914560                       # the driver
  slices: 94                            # the driver
  latency: 279                          # chase_l2
  read_bytes_per_cycle: 4730            # read_4m, l2_load_sectors
  request_interval: 1.1                 # l2_load_lines
  write_bytes_per_cycle: 2370           # write_4m
  local_write_bytes_per_cycle: 2320     # local_update_8, local_update_32
  atomic_interval: 1.22                 # atomic_one_line
