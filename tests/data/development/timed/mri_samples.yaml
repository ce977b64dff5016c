program: ../ptx/mri_samples.ptx
kernel: mri_samples
grid: [512]
block: [256]
args:
  - {name: samples, type: i32, value: 384}
  - {name: voxel, type: f32, count: 393216, init: random, seed: 1, min: -1, max: 1}
  - {name: image, type: f32, count: 262144}
globals:
  - {name: sample, type: f32, count: 4096, init: random, seed: 2, min: -1, max: 1}
