# Times are core cycles. [probe] marks figures from tools/calibrate on this card.
extends: families/nvidia.yaml
sm: {barriers: 64}  # two for each block slot [OCC]
isa: {loads_constants: true}
description: NVIDIA H100 SXM, 80 GB
aliases: [sm_90, sm_90a]
validation: measured
sms: 132
clock_mhz: 1980

shared: {bytes: 228 KiB, max_per_block: 227 KiB}  # [OCC]
l1:
  bytes: 256 KiB
  carve_outs: [8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB, 196 KiB, 228 KiB]
l2:  # [probe]
  bytes: 50 MiB
  dirty_ways: 8
  slices: 80
  partitions: 2
  latency: 275
  far_latency: 200
  read_bytes_per_cycle: 3900
  write_bytes_per_cycle: 1950
  local_write_bytes_per_cycle: 1650
  request_interval: 1.07
dram:  # [probe]
  gb_per_s: 3352
  channels: 80
  latency: 560
  refresh_period: 7700
  refresh_cycles: 520
  write_batch_bytes: 8 KiB
  turnaround: 85
  activate_interval: 5.2
