# The reference and the six variants, against the size of the matrix.
workload: sgemv.isa
arch: c2050
define: {N: 256:8192:x2}
cases:
  reference: {define: {STAGED: 0}}
  vector-single: {define: {STAGED: 1, BUFFERING: 1}}
  vector-double: {define: {STAGED: 1, BUFFERING: 2}}
  vector-manual: {define: {STAGED: 1, BUFFERING: 3}}
  both-single: {define: {STAGED: 2, BUFFERING: 1}}
  both-double: {define: {STAGED: 2, BUFFERING: 2}}
  both-manual: {define: {STAGED: 2, BUFFERING: 3}}
show: [gflops]
chart: {x: define.N, y: gflops}
