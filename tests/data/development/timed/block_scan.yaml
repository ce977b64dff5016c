program: ../ptx/block_scan.ptx
kernel: block_scan
grid: [4096]
block: [256]
args:
  - {name: in, type: i32, count: 8388608, init: random, seed: 1, min: 0, max: 99}
  - {name: out, type: i32, count: 8388608}
