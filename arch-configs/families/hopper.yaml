# What fit.py does not set for a Hopper GPU: the shape of its caches, queues and DRAM. A figure read off the probes of
# tools/calibrate names them.
extends: families/nvidia.yaml
machine_code: sm_90

sm: {barriers: 64}  # two for each block slot [OCC]
isa: {loads_constants: true}
issue: {splits_halves: true}  # half_* [probe]
instruction_cache:     # code_* [probe]
  latency: 100
  second_bytes: 128 KiB
  second_miss_latency: 280
shared: {pass_latency: 2}  # shared_behind_* [probe]
l1:
  bytes: 256 KiB  # [GUIDE], as are the carve-outs
  carve_outs: [8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB, 196 KiB, 228 KiB]
  queue_instructions: 16  # shared_behind_*, l1_behind_* [probe]
l2:
  partitions: 2               # [MT4G]
  far_latency: 200            # as on an A100 [RRZE]
  dirty_ways: 7               # write_in_turn_*, write_own_* [probe]
  copies_writes: true         # update_own_* [probe]
  home_bytes: 4 KiB           # read_own_*, lookup_* [probe]
  interleave_bytes: 512       # atomic_*_lines [probe]
  scatters_local: true        # local_*_full_* [probe]
  fills_partial_writes: true  # dram_partial_stores [probe]
dram:
  refresh_period: 7700  # 3.9 us [est]
  fetch_latency: 40     # mix_*_4_warps against chase_dram [probe]
