program: ../ptx/seismic_wave.ptx
kernel: seismic_wave
grid: [8, 36, 4]
block: [32, 8]
args:
  - {name: n, type: i32, value: 320}
  - {name: depth, type: i32, value: 16}
  - {name: weights, type: f32, count: 9, init: random, seed: 15, min: -1, max: 1}
  - {name: now, type: f32, count: 8294400, init: random, seed: 16, min: -1, max: 1}
  - {name: speed, type: f32, count: 8294400, init: random, seed: 17, min: 0, max: 1}
  - {name: next, type: f32, count: 8294400}
