program: ../ptx/tensor_maps.ptx
kernel: maps_from_nothing
grid: [1]
block: [32]
args:
  - {name: in, type: u32, count: 2560, init: random, seed: 1, min: 2139029504, max: 2139160576}
  - {name: scratch, type: u32, count: 128}
  - {name: plain, type: u32, count: 512}
  - {name: swizzled, type: u32, count: 512}
  - {name: tf32, type: u32, count: 512}
  - {name: ftz, type: u32, count: 512}
