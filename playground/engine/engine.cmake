# The simulator in WebAssembly. tools/build-playground fills GPUSIM_LIBRARIES with the libraries' headers and sources.
set(GPUSIM_LIBRARIES "" CACHE PATH "The folder of the libraries' headers and sources")

set(code -msimd128 -fwasm-exceptions)
# The native build, where size_t has 64 bits, checks narrowing.
add_compile_options(${code} -msse2 -Wno-c++11-narrowing -Wno-unused-command-line-argument)
include_directories(SYSTEM ${GPUSIM_LIBRARIES}/include)
# libc++ hides std::jthread. Boost 1.74 and fmt 9 predate this compiler.
add_compile_definitions(_LIBCPP_ENABLE_EXPERIMENTAL BOOST_NO_CXX98_FUNCTION_BASE FMT_CONSTEVAL= SPDLOG_FMT_EXTERNAL)

foreach(library Boost::headers ICU::uc ICU::data Threads::Threads spdlog::spdlog nlohmann_json::nlohmann_json)
  add_library(${library} INTERFACE IMPORTED)
endforeach()
set(XXHASH_INCLUDE_DIR ${GPUSIM_LIBRARIES}/include)
set(ZIP_INCLUDE_DIR ${GPUSIM_LIBRARIES}/include)

function(gpusim_add_outside_library target)
  file(GLOB sources ${GPUSIM_LIBRARIES}/${target}/*.cpp)
  add_library(${target} STATIC ${sources})
  target_compile_options(${target} PRIVATE -w -Os)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
gpusim_add_outside_library(yaml-cpp)
gpusim_add_outside_library(program_options)
add_library(Boost::program_options ALIAS program_options)
add_library(fmt::fmt INTERFACE IMPORTED)
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)

# What needs other processes, or a library that is not worth its download. host.cpp stands in where one is called.
set(GPUSIM_LEFT_OUT_OF_gpusim_isa ^support/unicode.cpp)
set(GPUSIM_LEFT_OUT_OF_gpusim_sim ^driver/ "^toolchain/(debug_info|dwarf_types).cpp" ^input/npz.cpp)
set(GPUSIM_LEFT_OUT_OF_gpusim_tools ^study/ ^report/program_
    "^cli/(all_commands|capture_|completion|examples_|exec_|own_folders|study_|users_program)")
add_compile_options("SHELL:-include ${CMAKE_CURRENT_LIST_DIR}/libcxx.hpp")
add_subdirectory(isa)
# The compiler's own code has no loops over lanes, and LLVM 21 crashes on one of the others that it vectorises.
target_compile_options(gpusim_isa PRIVATE -fno-vectorize -fno-slp-vectorize)
add_subdirectory(sim)
add_subdirectory(tools/gpusim)

add_executable(engine ${CMAKE_CURRENT_LIST_DIR}/main.cpp ${CMAKE_CURRENT_LIST_DIR}/host.cpp)
gpusim_set_options(engine)
target_link_libraries(engine PRIVATE gpusim_tools)
# -O1 links without Binaryen's optimiser, which in Emscripten's conda package is too old for the compiler's code.
target_link_options(engine PRIVATE ${code} -O1 -sASSERTIONS=0 -Wno-version-check -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=worker -sINVOKE_RUN=0
                    -sEXPORTED_RUNTIME_METHODS=callMain,FS -sINCOMING_MODULE_JS_API=instantiateWasm,print,printErr
                    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB -sDYNAMIC_EXECUTION=0)
