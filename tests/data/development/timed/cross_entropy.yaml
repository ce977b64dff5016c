program: ../ptx/cross_entropy.ptx
kernel: cross_entropy
grid: [2048]
block: [256]
args:
  - {name: classes, type: i32, value: 5000}
  - {name: logits, type: f32, count: 10240000, init: random, seed: 1, min: -4, max: 4}
  - {name: gradient, type: f32, count: 10240000}
