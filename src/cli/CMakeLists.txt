find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "(/main|_arguments)\\.cpp$")
lambent_layer(cli USES api viewer PRIVATE nlohmann_json::nlohmann_json TBB::tbb SOURCES ${sources})

add_executable(lambent main.cpp completion_arguments.cpp ibl_light_arguments.cpp ibl_map_arguments.cpp)
target_link_libraries(lambent PRIVATE lambent_cli CLI11::CLI11)
target_compile_definitions(lambent PRIVATE LAMBENT_VERSION="${PROJECT_VERSION}")
# Parsing arguments takes no time, and optimising CLI11 does.
target_compile_options(lambent PRIVATE -O0)

find_program(PYTHON_PROGRAM python3 REQUIRED)
set_source_files_properties(python.cpp PROPERTIES COMPILE_DEFINITIONS LAMBENT_PYTHON_PROGRAM="${PYTHON_PROGRAM}")
