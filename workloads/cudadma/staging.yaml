# The gain from DMA warps against arithmetic intensity.
workload: staging.isa
arch: c2050
mode: full
define: {FMAS: [0, 1, 2, 4, 8, 16, 32, 64, 256], DMA: [0, 1]}
