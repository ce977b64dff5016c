// The passes that take a function in SSA form from what a front end wrote to what the machine would issue.
#pragma once

#include <functional>
#include <string_view>

#include "isa/options/mechanisms.hpp"
#include "isa/select/banks.hpp"

namespace gpusim::isa {

using AfterPass = std::function<void(std::string_view, Function&)>;

void lower(Function& function, const Target& target, const Mechanisms& mechanisms, const BankRules& banks,
           const AfterPass& after_pass);

}  // namespace gpusim::isa
