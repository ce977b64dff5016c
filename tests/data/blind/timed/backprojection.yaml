program: ../ptx/backprojection.ptx
kernel: backprojection
grid: [8, 16, 8]
block: [16, 8]
args:
  - {name: views, type: i32, value: 14}
  - {name: images, type: f32, count: 917504, init: random, seed: 37, min: 0, max: 1}
  - {name: volume, type: f32, count: 2097152}
