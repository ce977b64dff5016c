// Exports a function of the core under a name of the API. The including file defines kLibrary, a Library.
#pragma once

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <tuple>

#include "sim/api/runtime/core/entry.hpp"

namespace gpusim::runtime {

template <class... Parameters>
std::tuple<Parameters...> parameters_of(void (*)(Parameters...));

template <auto kBody, std::size_t kIndex>
using Parameter = std::tuple_element_t<kIndex, decltype(parameters_of(kBody))>;

}  // namespace gpusim::runtime

#define GPUSIM_PARAMETER(z, index, body) ::gpusim::runtime::Parameter<body, index> p##index

// `body` returns nothing and takes `arity` arguments, whose namespaces are not searched for it; `kind` names a
// CallKind.
#define GPUSIM_EXPORT(name, kind, body, arity)                                             \
  extern "C" ::gpusim::runtime::Error name(BOOST_PP_ENUM(arity, GPUSIM_PARAMETER, body)) { \
    return ::gpusim::runtime::enter({#name, kLibrary, ::gpusim::runtime::CallKind::kind},  \
                                    [&] { (body)(BOOST_PP_ENUM_PARAMS(arity, p)); });      \
  }

#define GPUSIM_REFUSE(name) GPUSIM_EXPORT(name, Query, ::gpusim::runtime::refuse_call, 0)
