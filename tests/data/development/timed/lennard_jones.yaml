program: ../ptx/lennard_jones.ptx
kernel: lennard_jones
grid: [2048]
block: [128]
args:
  - {name: neighbours, type: i32, value: 32}
  - {name: position, type: f32, count: 1056768, init: random, seed: 1, min: 0, max: 20}
  - {name: list, type: i32, count: 8388608, init: random, seed: 2, min: 1, max: 2047}
  - {name: force, type: f32, count: 1048576}
