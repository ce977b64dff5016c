// Compiles a part of a file for one instruction set. What the forms share with other files is included here, before
// that part, since the linker may keep any file's copy of an inline function.
#pragma once

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "sim/exec/ops/directed_rounding.hpp"
#include "sim/exec/ops/float_kinds.hpp"
#include "sim/exec/ops/lanewise.hpp"
#include "sim/exec/ops/move.hpp"
#include "sim/exec/x86/forms.hpp"

#define GPUSIM_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define GPUSIM_BEGIN_TARGET(names) \
  GPUSIM_PRAGMA(clang attribute push(__attribute__((target(names))), apply_to = function))
#define GPUSIM_END_TARGET GPUSIM_PRAGMA(clang attribute pop)
#else
#define GPUSIM_BEGIN_TARGET(names) GPUSIM_PRAGMA(GCC push_options) GPUSIM_PRAGMA(GCC target(names))
#define GPUSIM_END_TARGET GPUSIM_PRAGMA(GCC pop_options)
#endif
