program: ../ptx/shallow_water.ptx
kernel: shallow_water
grid: [32, 256]
block: [64, 4]
args:
  - {name: pitch, type: i32, value: 2052}
  - {name: q, type: f32, count: 6328368, init: random, seed: 1, min: 1, max: 2}
  - {name: next, type: f32, count: 6328368}
