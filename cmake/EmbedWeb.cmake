# emuprof_embed_web(TARGET) adds web/ to TARGET as the arrays that src/page/assets.h
# declares. The build runs this same file as a script to write them, so it needs only CMake.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(emuprof_embed_web target)
    get_filename_component(web "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../web" ABSOLUTE)
    file(GLOB web_files CONFIGURE_DEPENDS "${web}/*.html" "${web}/*.css" "${web}/*.js")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/generated/${target}_web.c")
    add_custom_command(OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DWEB=${web}" "-DOUTPUT=${output}"
        -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${web_files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      COMMENT "Embedding web/"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endfunction()
  return()
endif()

cmake_minimum_required(VERSION 3.20)

# A page opened from file:// cannot import, so the modules become one, each after those that it
# imports. They then share a scope: top-level names are unique, and imports do not rename.
function(append_module name)
  if(name IN_LIST modules)
    return()
  endif()
  list(APPEND modules "${name}")
  file(READ "${WEB}/${name}" source)
  set(import_line "import {[^}]*} from \"\\./([a-z_]+\\.js)\"")
  string(REGEX MATCHALL "${import_line}" imports "${source}")
  foreach(import IN LISTS imports)
    string(REGEX REPLACE "${import_line}" "\\1" imported "${import}")
    append_module("${imported}")
  endforeach()
  string(REGEX REPLACE "${import_line};\n" "" source "${source}")
  string(REPLACE "\nexport " "\n" source "${source}")
  # Type comments and indentation are a third of the source, and every page would carry them.
  string(REGEX REPLACE "/\\*\\*[^*]*(\\*[^*/][^*]*)*\\*/" "" source "${source}")
  string(REGEX REPLACE "\n[ \n]+" "\n" source "${source}")
  set(modules "${modules}" PARENT_SCOPE)
  set(script "${script}${source}" PARENT_SCOPE)
endfunction()

function(append_array name text)
  string(HEX "${text}" digits)
  string(REGEX REPLACE "(................................)" "\\1\n" digits "${digits}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${digits}")
  set(code "${code}\nconst unsigned char ${name}[] = {\n${bytes}0};\n" PARENT_SCOPE)
endfunction()

set(modules "")
set(script "")
append_module(main.js)
file(READ "${WEB}/page.html" page)
file(READ "${WEB}/theme.css" theme)
file(READ "${WEB}/page.css" style)
string(REPLACE "/*STYLE*/" "${theme}${style}" page "${page}")
string(REPLACE "/*SCRIPT*/" "${script}" page "${page}")

set(code "#include \"page/assets.h\"\n")
append_array(html_page_template "${page}")
append_array(html_theme_style "${theme}")
file(WRITE "${OUTPUT}" "${code}")
