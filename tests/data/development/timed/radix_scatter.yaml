program: ../ptx/radix_scatter.ptx
kernel: radix_scatter
grid: [2048]
block: [256]
args:
  - {name: keys, type: u32, count: 4194304, init: random, seed: 1, min: 0, max: 4294967295}
  - {name: out, type: u32, count: 8388608}
