program: ../ptx/clusters.ptx
kernel: cluster_addresses
grid: [8]
block: [64]
cluster: [4, 1, 1]
args:
  - {name: ranks, type: u32, count: 512}
  - {name: spaces, type: u32, count: 512}
  - {name: values, type: u32, count: 2048}
