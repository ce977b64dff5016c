program: ../ptx/blocks.ptx
kernel: elect_lanes
grid: [1]
block: [128]
args:
  - {name: whole, type: u32, count: 128}
  - {name: some, type: u32, count: 128}
  - {name: halves, type: u32, count: 128}
  - {name: without_lane, type: u32, count: 128}
