program: ../ptx/clusters.ptx
kernel: cluster_fixed_shape
grid: [2, 4, 2]
block: [1]
args:
  - {name: out, type: u32, count: 128}
