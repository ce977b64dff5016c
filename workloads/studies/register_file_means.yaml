# What a smaller or a larger register file is worth, over three workloads.
version: 1
arch: toy
cases:
  gather: {workload: ../gather.isa, define: {THREADS: 8192, STEPS: 24}}
  matmul: {workload: ../matmul.isa, define: {N: 256}}
  stencil: {workload: ../stencil.isa, define: {WIDTH: 512, HEIGHT: 256}}
set:
  vgprs.per_lane: [256, 512, 1024]
baseline: {vgprs.per_lane: 512}
speedup: time_us
ratio: waves_per_sm
chart: {x: per_lane}
