# lambent_common_headers(NAME header...)
#
# Makes a target whose precompiled headers others reuse. Parsing these is a third of a clean build. The
# linter goes without them, so each file must still include what it uses.
function(lambent_common_headers name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map>
                            <memory> <numeric> <optional> <set> <span> <string> <variant> <vector> <fmt/format.h>
                            <fmt/ranges.h> ${ARGN})
  target_link_libraries(${name} PRIVATE fmt::fmt)
endfunction()
lambent_common_headers(lambent_headers)

function(lambent_reuse_headers target headers)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  if(NOT OpenImageIO::OpenImageIO IN_LIST libraries)  # It configures fmt in its own way.
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
endfunction()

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
    lambent_reuse_headers(lambent_${name} lambent_headers)
  else()
    add_library(lambent_${name} INTERFACE)
    target_include_directories(lambent_${name} INTERFACE $<BUILD_INTERFACE:${root}>)
    target_link_libraries(lambent_${name} INTERFACE ${arg_USES} ${arg_PUBLIC})
  endif()
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(all_isas scalar baseline avx2 avx512)
else()
  set(all_isas scalar baseline)
endif()
set(LAMBENT_ISAS "${all_isas}" CACHE STRING "Instruction sets to compile the stages for; fewer build sooner")
set(LAMBENT_STAGE_FLAGS "" CACHE STRING "More compiler flags for the stages, as a list")

set(flags_scalar -DLM_ONE_LANE)
set(flags_avx2 -march=x86-64-v3)
set(flags_avx512 -march=x86-64-v4 -mprefer-vector-width=512)

# lambent_isa_modules(LAYER PREFIX MACRO SOURCES file... [LIBRARIES library...])
#
# Compiles the sources once per instruction set, each into the shared library PREFIX_ISA, which exports
# what module/exports.map names. MACRO is that name in the module, and the layer gets LM_HAS_ISA.
function(lambent_isa_modules layer prefix macro)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "SOURCES;LIBRARIES")
  foreach(isa IN LISTS LAMBENT_ISAS)
    set(module ${prefix}_${isa})
    add_library(${module} SHARED ${arg_SOURCES})
    target_compile_definitions(${module} PRIVATE ${macro}=${module})
    target_compile_options(${module} PRIVATE ${flags_${isa}} -ffp-contract=fast -fno-trapping-math
                           ${LAMBENT_STAGE_FLAGS})
    target_include_directories(${module} PRIVATE $<TARGET_PROPERTY:lambent_${layer},INCLUDE_DIRECTORIES>)
    target_link_libraries(${module} PRIVATE ${arg_LIBRARIES} xsimd)
    target_link_options(${module} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/module/exports.map)

    string(TOUPPER ${isa} upper)
    target_compile_definitions(lambent_${layer} PRIVATE LM_HAS_${upper})
    target_link_libraries(lambent_${layer} PRIVATE ${module})
  endforeach()
endfunction()
