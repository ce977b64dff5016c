// Simulated time: the host's clock, and when each engine of the GPU is busy.
#pragma once

#include <chrono>

namespace gpusim::runtime {

using Time = std::chrono::nanoseconds;

enum class Engine { ToDevice, ToHost, Sms };

// Places work at the first time from `earliest` when its share of the engine is free for long enough. Returns its end.
Time occupy(Engine engine, Time earliest, double microseconds, double share = 1);

// Moves only when the host waits.
Time host_time();
// The host then sees what kernels printed, and their fault.
void wait_until(Time time);

}  // namespace gpusim::runtime
