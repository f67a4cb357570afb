# emuprof_add_libraries(OBJECTS) makes libemuprof, shared and static, from one object library.
# Each offers only emuprof_*.

# An archive's members must see each other's symbols, and so would the host, whose own may have the
# same names. Linking the members into one lets the rest become local.
function(emuprof_merge_objects objects merged)
  set(link ${CMAKE_C_COMPILER} -r -nostdlib -o ${merged} $<TARGET_OBJECTS:${objects}>)
  if(emuprof_demangler)
    list(APPEND link ${EMUPROF_LIBIBERTY})
  endif()
  if(APPLE)
    list(TRANSFORM CMAKE_OSX_ARCHITECTURES PREPEND "-arch;" OUTPUT_VARIABLE architectures)
    set(commands COMMAND ${link} ${architectures} "-Wl,-exported_symbol,_emuprof_*")
  else()
    set(commands COMMAND ${link}
      COMMAND ${CMAKE_OBJCOPY} --wildcard "--keep-global-symbol=emuprof_*" ${merged})
  endif()
  add_custom_command(OUTPUT ${merged} ${commands} DEPENDS ${objects} $<TARGET_OBJECTS:${objects}>
    COMMENT "Merging libemuprof's objects" COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

function(emuprof_add_libraries objects)
  add_library(emuprof_shared SHARED $<TARGET_OBJECTS:${objects}>)
  target_link_libraries(emuprof_shared PRIVATE ${emuprof_demangler})
  set_target_properties(emuprof_shared PROPERTIES
    EXPORT_NAME emuprof VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  if(APPLE)
    target_link_options(emuprof_shared PRIVATE "LINKER:-exported_symbol,_emuprof_*")
  else()
    target_link_options(emuprof_shared PRIVATE
      "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  endif()

  set(merged ${PROJECT_BINARY_DIR}/emuprof${CMAKE_C_OUTPUT_EXTENSION})
  emuprof_merge_objects(${objects} ${merged})
  add_library(emuprof_static STATIC ${merged})
  set_target_properties(emuprof_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

  foreach(library emuprof_shared emuprof_static)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME emuprof)
    target_include_directories(${library} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${library} PUBLIC ${emuprof_unicorn} PRIVATE ${emuprof_libraries})
  endforeach()

  # Inside a host's build the library is static unless asked, as the host's Unicorn may be.
  add_library(emuprof::static ALIAS emuprof_static)
  if(PROJECT_IS_TOP_LEVEL OR BUILD_SHARED_LIBS)
    add_library(emuprof::emuprof ALIAS emuprof_shared)
  else()
    add_library(emuprof::emuprof ALIAS emuprof_static)
    if(NOT EMUPROF_INSTALL)
      set_target_properties(emuprof_shared PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  endif()
endfunction()
