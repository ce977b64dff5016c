// The macros of common_calls.def, for CUDA's runtime API.
#pragma once

#include "sim/api/runtime/core/calls.hpp"
#include "sim/api/runtime/cuda/properties.hpp"
#include "sim/api/runtime/cuda/runtime_calls.hpp"

#define LOCAL(name, body, arity) GPUSIM_EXPORT(cuda##name, Local, body, arity)
#define QUERY(name, body, arity) GPUSIM_EXPORT(cuda##name, Query, body, arity)
#define CALL(name, body, arity) GPUSIM_EXPORT(cuda##name, Plain, body, arity)
#define BLOCKING(name, body, arity) CALL(name, body, arity) GPUSIM_EXPORT(cuda##name##_ptds, PerThread, body, arity)
#define ON_STREAM(name, body, arity) CALL(name, body, arity) GPUSIM_EXPORT(cuda##name##_ptsz, PerThread, body, arity)
