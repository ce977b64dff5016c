program: ../ptx/fdtd_yee.ptx
kernel: fdtd_yee
grid: [6, 24, 96]
block: [32, 8]
args:
  - {name: n, type: i32, value: 192}
  - {name: material, type: u8, count: 3538944, init: random, seed: 11, min: 0, max: 7}
  - {name: loss, type: f32, count: 16, init: random, seed: 12, min: 0.5, max: 1}
  - {name: h, type: f32, count: 10616832, init: random, seed: 13, min: -1, max: 1}
  - {name: e, type: f32, count: 10616832, init: random, seed: 14, min: -1, max: 1}
  - {name: next, type: f32, count: 10616832}
