program: ../ptx/rigid_bodies.ptx
kernel: rigid_bodies
grid: [2048]
block: [256]
args:
  - {name: bodies, type: f32, count: 9961472, init: random, seed: 1, min: 0.5, max: 1}
  - {name: moved, type: f32, count: 9961472}
