program: ../ptx/biquad_bank.ptx
kernel: biquad_bank
grid: [512]
block: [128]
args:
  - {name: samples, type: i32, value: 128}
  - {name: taps, type: f32, count: 2621440, init: random, seed: 1, min: -0.3, max: 0.3}
  - {name: in, type: f32, count: 8388608, init: random, seed: 2, min: -1, max: 1}
  - {name: out, type: f32, count: 8388608}
