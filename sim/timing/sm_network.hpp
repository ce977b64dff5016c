// What joins the SMs of each GPC, for the blocks of a cluster. Only launches with clusters have one, on one host
// thread.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/timing/time.hpp"

namespace gpusim::sim {

class BarrierUnit;

class SmNetwork {
 public:
  explicit SmNetwork(const ClusterConfig& config)
      : gpcs_(config.gpcs.size()),
        packet_time_(Ticks::of(config.packet_interval)),
        gpc_packet_time_(Ticks::of(config.gpc_packet_interval)) {
    for (std::size_t gpc = 0; gpc < gpcs_.size(); ++gpc) sms_.resize(sms_.size() + config.gpcs[gpc], {gpc});
  }

  void connect(std::uint32_t sm, BarrierUnit& barriers) { sms_[sm].barriers = &barriers; }
  BarrierUnit& barriers_of(std::uint32_t sm) const { return *sms_[sm].barriers; }

  // Returns when the last of the packets is through. SMs come here in turn, and so up to a window out of order.
  Instant send(std::uint32_t from, std::uint32_t to, Instant at, std::uint64_t packets) {
    const auto pass = [&](Port& port, Ticks each) {
      port.reserve(at, each * packets);
      return port.free_at();
    };
    return std::max({pass(sms_[from].out, packet_time_), pass(sms_[to].in, packet_time_),
                     pass(gpcs_[sms_[from].gpc], gpc_packet_time_)});
  }

 private:
  struct Node {
    std::size_t gpc = 0;
    Port out, in;
    BarrierUnit* barriers = nullptr;
  };

  std::vector<Node> sms_;
  std::vector<Port> gpcs_;
  Ticks packet_time_;
  Ticks gpc_packet_time_;
};

}  // namespace gpusim::sim
