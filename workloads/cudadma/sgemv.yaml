# The reference and the six variants, against the size of the matrix.
workload: sgemv.isa
arch: c2050
define: {N: [256, 512, 1024, 2048, 4096, 8192]}
cases:
  - define: {STAGED: 0}
  - define: {STAGED: [1, 2], BUFFERING: [1, 2, 3]}
