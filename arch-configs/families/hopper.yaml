# What the probes of tools/calibrate do not fit for a Hopper GPU: the shape of its caches and of its DRAM.
extends: families/nvidia.yaml
machine_code: sm_90

sm: {barriers: 64}  # two for each block slot [OCC]
isa: {loads_constants: true}
l1:  # [GUIDE]
  bytes: 256 KiB
  carve_outs: [8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB, 196 KiB, 228 KiB]
l2:
  partitions: 2     # [MT4G]
  far_latency: 200  # as on an A100 [RRZE]
  dirty_ways: 8     # half of L2 is still dirty after a long write [probe]
dram:
  refresh_period: 7700  # 3.9 us [est]
