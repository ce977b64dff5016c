// Which of HIP's libraries this one stands in for. It is all that the three differ in.
#pragma once

namespace gpusim::runtime::hip {

// 5, 6 or 7.
int major_version();

}  // namespace gpusim::runtime::hip
