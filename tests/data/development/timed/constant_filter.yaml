program: ../ptx/constant_filter.ptx
kernel: constant_filter
grid: [32, 128]
block: [32, 4]
args:
  - {name: pitch, type: i32, value: 2060}
  - {name: in, type: f32, count: 2134160, init: random, seed: 1, min: -1, max: 1}
  - {name: out, type: f32, count: 2109440}
globals:
  - {name: taps, type: f32, count: 169, init: random, seed: 2, min: -1, max: 1}
