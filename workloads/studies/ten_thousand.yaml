# 10,000 points of a small kernel, to show that a study's memory stays flat.
workload: ../saxpy.isa
arch: toy
set:
  issue.scheduler: [greedy_then_oldest, loose_round_robin]
  dram.latency: 300:750:50
define:
  N: 256:25600:256
max_regs: 8:40:8
