# lambent_layer(NAME [USES layer...] [PUBLIC library...] [PRIVATE library...] [SOURCES file...])
#
# Makes the current folder the target lambent_NAME. Its include root holds a link to this folder
# alone, so a header of a layer that USES does not reach is not found: a wrong-way include fails.
# Without SOURCES it takes every .cpp file below the folder.
function(lambent_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PUBLIC;PRIVATE;SOURCES")
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)

  if(NOT arg_SOURCES)
    file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  list(TRANSFORM arg_USES PREPEND lambent_)
  if(arg_SOURCES)
    add_library(lambent_${name} STATIC ${arg_SOURCES})
    target_include_directories(lambent_${name} PUBLIC $<BUILD_INTERFACE:${root}>)
    target_link_libraries(lambent_${name} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  else()
    add_library(lambent_${name} INTERFACE)
    target_include_directories(lambent_${name} INTERFACE $<BUILD_INTERFACE:${root}>)
    target_link_libraries(lambent_${name} INTERFACE ${arg_USES} ${arg_PUBLIC})
  endif()
endfunction()
