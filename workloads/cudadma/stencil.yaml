# The reference and the four variants.
workload: stencil.isa
arch: c2050
mode: full
cases:
  - define: {STAGED: 0}
  - define: {STAGED: 1, BUFFERING: [1, 2, 3]}
  - define: {STAGED: 2}
