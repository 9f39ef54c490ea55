find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2.4 REQUIRED CONFIG)

# A package that can be imported from the build folder: the module, beside links to the sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/lambent)
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lambent lambent/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/lambent/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(lambent_python NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
set_target_properties(lambent_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(lambent_python PRIVATE lambent_api)
target_compile_definitions(lambent_python PRIVATE LAMBENT_VERSION="${PROJECT_VERSION}")
# The bindings only pass pointers on, and optimising their templates takes long.
target_compile_options(lambent_python PRIVATE -O0)
target_compile_options(nanobind-static PRIVATE -w)
