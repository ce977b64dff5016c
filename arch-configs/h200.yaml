# Written by tools/calibrate/fit.py. Times are core cycles, sizes bytes; each figure names its probes.
extends: h100.yaml
description: NVIDIA H200
validation: measured

dispatch:
  launch_overhead: 3140                 # launch_32, launch_256
dram:
  channels: 96                          # the card; bus width inferred
  gb_per_s: 4917                        # the card; bus width inferred
  refresh_cycles: 490                   # read_256m
l2:
  bytes: 62914560                       # the card; bus width inferred
  slices: 96                            # the card; bus width inferred
  read_bytes_per_cycle: 4930            # read_4m
  write_bytes_per_cycle: 2560           # write_4m
  local_write_bytes_per_cycle: 2020     # local_update_8, local_update_32
  atomic_interval: 1.2                  # atomic_one_line
