# Writes `output`, a source file that holds every architecture file. Editing one makes CMake run again.
function(gpusim_embed_archs output)
  set(folder ${PROJECT_SOURCE_DIR}/arch-configs)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.yaml)
  set(entries "")
  foreach(file ${files})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
    file(READ ${folder}/${file} text)
    # Scanning the comments would be much of the time that a short command takes.
    string(REGEX REPLACE "(^|[ \n]) *#[^\n]*" "\\1" text "${text}")
    string(REGEX REPLACE "\\.yaml$" "" name ${file})
    string(APPEND entries "      {\"${name}\", R\"yaml(${text})yaml\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "sim/config/built_in.hpp"

std::span<const gpusim::sim::BuiltInFile> gpusim::sim::built_in_files() {
  static constexpr BuiltInFile kFiles[] = {
@entries@  };
  return kFiles;
}
]])
endfunction()
