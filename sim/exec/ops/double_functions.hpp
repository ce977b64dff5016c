// The special functions in double precision, for f64 and bf16, within 4 units in the last place. They are not the C
// library's, whose last bits differ from host to host.
#pragma once

namespace gpusim::sim {

double approximate_exp2(double x);
double approximate_log2(double x);
double approximate_sin(double x);
double approximate_cos(double x);
double approximate_tanh(double x);

}  // namespace gpusim::sim
