program: ../ptx/filter7x7.ptx
kernel: filter7x7
grid: [20, 160]
block: [32, 4]
args:
  - {name: pitch, type: i32, value: 2592}
  - {name: image, type: f32, count: 6661440, init: random, seed: 4, min: 0, max: 1}
  - {name: taps, type: f32, count: 49, init: random, seed: 5, min: -1, max: 1}
  - {name: out, type: f32, count: 6635520}
