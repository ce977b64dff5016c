# Builds each HTML page into the program as one string, with no need for node.
set(page_folder ${CMAKE_CURRENT_LIST_DIR})

function(gpusim_read_page_files result)
  set(joined "")
  foreach(name ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_folder}/${name})
    file(READ ${page_folder}/${name} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

function(gpusim_embed_page output script_sources body)
  gpusim_read_page_files(style views.css frame.css)
  gpusim_read_page_files(frame frame.html)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT "R\"page(${frame})page\"")
endfunction()

# The modules become one by losing their imports. So each follows those it imports, and no two may declare one name.
gpusim_read_page_files(script
  numbers.js dom.js theme.js figure.js save_figure.js staircase.js register_file.js spills.js cycles.js timeline.js
  pressure.js lazy_rows.js code_table.js facts.js point_views.js overview.js report.js)
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
# Type comments and indents go too, since a compiler need not take a string literal of over 64 KiB.
string(REGEX REPLACE "/\\*\\*([^*]|\\*[^/])*\\*/" "" script "${script}")
string(REGEX REPLACE "\n[ \n]+" "\n" script "${script}")
gpusim_read_page_files(report report.html)
string(CONFIGURE "${report}" report @ONLY)

gpusim_embed_page(page.inc "'unsafe-inline'" "${report}")
gpusim_embed_page(program_page.inc "'none'" "{{body}}\n")
