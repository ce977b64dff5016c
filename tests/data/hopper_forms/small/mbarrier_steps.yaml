program: ../ptx/blocks.ptx
kernel: mbarrier_steps
grid: [1]
block: [1]
args:
  - {name: phases, type: u32, count: 32}
  - {name: pending, type: u32, count: 8}
