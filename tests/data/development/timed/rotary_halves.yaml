program: ../ptx/rotary_halves.ptx
kernel: rotary_halves
grid: [4096]
block: [256]
args:
  - {name: in, type: f16, count: 16777216, init: random, seed: 1, min: -1, max: 1}
  - {name: out, type: f16, count: 16777216}
