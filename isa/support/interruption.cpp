#include "isa/support/interruption.hpp"

#include <utility>

namespace gpusim {
namespace {

thread_local const StopFlag* current_stop_flag = nullptr;

}  // namespace

StopScope::StopScope(const StopFlag* flag) : outer_(std::exchange(current_stop_flag, flag)) {}
StopScope::~StopScope() { current_stop_flag = outer_; }

const StopFlag* stop_flag() { return current_stop_flag; }

void stop_if_asked() {
  if (current_stop_flag != nullptr && *current_stop_flag) throw Interrupted();
}

}  // namespace gpusim
