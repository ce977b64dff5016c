# What would a larger register file buy? Each size is tried at the same budgets.
version: 1
workload: ../gather.isa
arch: toy
define: {THREADS: 8192, STEPS: 24}
set:
  vgprs.per_lane: [256, 512, 1024]
max_regs: [48, 64, 80, 96, 128]
chart: {x: max_regs, y: time_us, title: "gather on toy, by register file size"}
