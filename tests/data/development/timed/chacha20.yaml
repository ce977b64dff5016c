program: ../ptx/chacha20.ptx
kernel: chacha20
grid: [2048]
block: [256]
args:
  - {name: key, type: u32, count: 12, init: random, seed: 1, min: 0, max: 4294967295}
  - {name: text, type: u32, count: 8388608, init: random, seed: 2, min: 0, max: 4294967295}
  - {name: out, type: u32, count: 8388608}
