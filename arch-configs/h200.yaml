# An H100 with other memory. [probe] marks figures from tools/calibrate on this card.
extends: h100.yaml
description: NVIDIA H200, 141 GB
validation: measured

l2: {bytes: 60 MiB, slices: 96, read_bytes_per_cycle: 4500, write_bytes_per_cycle: 2050}  # [probe]
dram: {gb_per_s: 4917, channels: 96}
