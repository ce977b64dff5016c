program: ../ptx/kalman_tracks.ptx
kernel: kalman_tracks
grid: [1024]
block: [128]
args:
  - {name: hits, type: i32, value: 6}
  - {name: measured, type: f64, count: 1572864, init: random, seed: 1, min: -1, max: 1}
  - {name: state, type: f64, count: 3932160}
