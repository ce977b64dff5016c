program: ../ptx/tensor_maps.ptx
kernel: maps_edited
grid: [1]
block: [32]
args:
  - {name: original, type: u32, count: 256, init: random, seed: 1,
     tensor_map: {shape: [16, 16], box: [8, 8]}}
  - {name: other, type: u32, count: 256, init: random, seed: 2}
  - {name: scratch, type: u32, count: 32}
  - {name: before, type: u32, count: 512}
  - {name: after, type: u32, count: 512}
