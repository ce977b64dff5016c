program: ../ptx/heat_tiles.ptx
kernel: heat_tiles
grid: [128, 128]
block: [16, 16]
args:
  - {name: pitch, type: i32, value: 1540}
  - {name: heat, type: f32, count: 2371600, init: random, seed: 1, min: -1, max: 1}
  - {name: power, type: f32, count: 2371600, init: random, seed: 2, min: -1, max: 1}
  - {name: out, type: f32, count: 2371600}
