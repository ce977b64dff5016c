# The gain from DMA warps against arithmetic intensity.
workload: staging.isa
arch: c2050
mode: full
define: {FMAS: 1:256:x2, DMA: [0, 1]}
show: [dram_gb_per_s]
chart: {x: define.FMAS, y: dram_gb_per_s}
