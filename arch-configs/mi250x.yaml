# One of the card's two dies. Times are core cycles; measured figures are from the MI210, the same die.
extends: families/cdna.yaml
description: AMD Instinct MI250X, one GCD
aliases: [gfx90a]
machine_code: gfx90a
validation: published
checked: Memory's rates match, and a tuning space is ranked well, but whole kernels come out 15% to 55% too fast.
sms: 110         # [ROCM]
clock_mhz: 1700  # [CLPEAK]

dispatch: {wave_interval: 0.526}  # 1.9 waves a cycle [RRZE]
l2:
  latency: 248                 # [RRZE]
  read_bytes_per_cycle: 2980   # 5060 GB/s [RRZE]
  write_bytes_per_cycle: 2048  # [est]
dram:
  bytes: 64 GiB  # the data sheet, as is the next
  bus_bits: 4096
  gb_per_s: 1638  # [FX3D]
  channels: 32
  latency: 570    # [RRZE]
  request_overhead: 0.2  # 1397 GB/s are reached [RRZE]
  refresh_period: 6600   # [est]
  refresh_cycles: 440
  write_batch_bytes: 2 KiB
  turnaround: 6
  tlb_reach: 64 MiB      # [RRZE]
  tlb_miss_latency: 120
