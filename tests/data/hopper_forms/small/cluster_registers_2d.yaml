program: ../ptx/clusters.ptx
kernel: cluster_registers
grid: [6, 4, 4]
block: [1]
cluster: [3, 2, 1]
args:
  - {name: out, type: u32, count: 768}
