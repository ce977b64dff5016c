program: ../ptx/voxel_splat.ptx
kernel: voxel_splat
grid: [4096]
block: [256]
args:
  - {name: points, type: f32, count: 4194304, init: random, seed: 1, min: 0, max: 1}
  - {name: grid, type: i32, count: 2197000}
