program: ../ptx/library.ptx
kernel: pipeline_filter
grid: [1056]
block: [256]
args:
  - {name: in, type: u32, count: 12976128, init: random, seed: 1}
  - {name: out, type: u32, count: 12976128}
  - {name: tiles, type: i32, value: 12}
