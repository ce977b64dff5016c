# What fit.py does not set for a Hopper GPU: the shape of its caches, queues and DRAM. A figure read off the probes of
# tools/calibrate names them.
extends: families/nvidia.yaml
machine_code: sm_90
matrix_clock_share: 0.9  # cycles over nanoseconds: 1,700 to 1,840 MHz in every measured launch with mma or wgmma

sm: {barriers: 64}  # two for each block slot [OCC]
isa: {loads_constants: true, warpgroups: true, copy_engine: true, clusters: true}
dispatch: {rotates_simds: true}  # one_warp_of_* [probe]
issue:
  splits_halves: true         # half_* [probe]
  rejoin_latency: 8           # rejoin_* [probe]
  access_register_stall: 0.5  # among_* [probe]
instructions:
  branch: {interval: 2}  # rejoin_*_rate [probe]
instruction_cache:     # code_* [probe]
  latency: 100
  second_bytes: 128 KiB
  second_miss_latency: 280
constant_cache: {uniform_miss_interval: 145}  # constants_* [probe]
shared: {pass_latency: 2}  # shared_behind_* [probe]
l1:
  bytes: 256 KiB  # [GUIDE], as are the carve-outs
  carve_outs: [8 KiB, 16 KiB, 32 KiB, 64 KiB, 100 KiB, 132 KiB, 164 KiB, 196 KiB, 228 KiB]
  roomy_carve_out: 132 KiB  # carve_out_* [probe], as is the next
  idle_carve_out: 32 KiB
  store_merge_cycles: 36  # fields_* [probe], as is the next
  store_queue_cycles: 128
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
  partial_ways: 2             # append_*, random_store_* [probe]
  fence_latency: 660          # fence_cluster [probe]
  merge_cycles: 170           # tensor_load_*_sharers, tensor_load_*_same_* [probe], as is the next
  merged_share: 0.15
dram:
  refresh_period: 7700  # 3.9 us [est]
  fetch_latency: 40     # mix_*_4_warps against chase_dram [probe]
# The probes from here on are those of measure_hopper.py.
host: {gb_per_s: 53.5, latency_us: 3.5}  # copies of 256 MiB and of 4 bytes, between events, on an H100
warpgroups:  # wgmma_* [probe]
  column_cycles: 0.5
  least_cycles: 13
  latency: 40
  queue_instructions: 7
  arithmetic_share: 0.67  # the median of wgmma_*_beside_multiply_adds, which give 0.57 to 0.75
copy_engine:
  latency: 10                # tensor_load_latency_* against ld_global_latency [probe]
  store_latency: 45          # tensor_store_latency_* [probe]
  copy_interval: 5           # tensor_issue_* [probe]
  row_interval: 1            # tensor_load_bytes_per_cycle_* [probe], as is the next
  load_bytes_per_cycle: 104
  store_bytes_per_cycle: 32  # tensor_store_bytes_per_cycle_* [probe]
  fence_latency: 10          # fence_proxy_async_shared [probe]
mbarrier:
  latency: 36       # arrive_chain [probe]
  wake_latency: 60  # wake_up_after_* less wait_already_over [probe]
  time_out: 7800    # try_wait_time_out [probe]
clusters:
  # As clusters fell on one H100; it varies a little from card to card. The pairs take only clusters of two. [probe]
  gpcs: [16, 16, 16, 16, 16, 18, 18, 8, 2, 2, 2, 2]
  blocks_per_sm: 8          # cudaOccupancyMaxActiveClusters
  latency: 175              # remote_ld_chain_* [probe]
  barrier_latency: 70       # cluster_barrier_relaxed_* [probe]
  packet_interval: 1.6      # remote_*_any_block_* [probe], as is the next
  gpc_packet_interval: 0.1
  dispatch_interval: 3.7    # launch_12000_blocks_* [probe], as is the next
  dispatch_latency: 150
