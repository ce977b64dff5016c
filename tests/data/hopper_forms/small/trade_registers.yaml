program: ../ptx/blocks.ptx
kernel: trade_registers
grid: [2]
block: [512]
args:
  - {name: in, type: u32, count: 2200, init: random, seed: 1}
  - {name: out, type: u32, count: 1024}
