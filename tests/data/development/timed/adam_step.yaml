program: ../ptx/adam_step.ptx
kernel: adam_step
grid: [8192]
block: [512]
args:
  - {name: gradient, type: f32, count: 4194304, init: random, seed: 1, min: -1, max: 1}
  - {name: mean, type: f32, count: 4194304, init: random, seed: 2, min: -1, max: 1}
  - {name: variance, type: f32, count: 4194304, init: random, seed: 3, min: 0.1, max: 1}
  - {name: weight, type: f32, count: 4194304}
