program: ../ptx/edit_distance.ptx
kernel: edit_distance
grid: [1024]
block: [128]
args:
  - {name: length, type: i32, value: 96}
  - {name: masks, type: u64, count: 2097152, init: random, seed: 1, min: 0, max: 4611686018427387904}
  - {name: text, type: u8, count: 12582912, init: random, seed: 2, min: 0, max: 3}
  - {name: distance, type: i32, count: 131072}
