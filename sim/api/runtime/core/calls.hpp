// Everything that common_calls.def refers to.
#pragma once

#include "sim/api/runtime/core/arrays.hpp"
#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/device.hpp"
#include "sim/api/runtime/core/events.hpp"
#include "sim/api/runtime/core/export.hpp"
#include "sim/api/runtime/core/forms.hpp"
#include "sim/api/runtime/core/functions.hpp"
#include "sim/api/runtime/core/launch.hpp"
#include "sim/api/runtime/core/managed.hpp"
#include "sim/api/runtime/core/memory.hpp"
#include "sim/api/runtime/core/modules.hpp"
#include "sim/api/runtime/core/pools.hpp"
#include "sim/api/runtime/core/registered.hpp"
#include "sim/api/runtime/core/textures.hpp"
