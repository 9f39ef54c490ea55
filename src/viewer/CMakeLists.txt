find_package(nlohmann_json REQUIRED)
find_package(OpenImageDenoise 2.3 REQUIRED CONFIG)
find_package(Threads REQUIRED)
# The header alone: its CMake target would bring TLS and compression, which every verb would wait to load.
find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)

# The page's files, as string literals.
file(GLOB page_files CONFIGURE_DEPENDS page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
set(rows "")
foreach(file IN LISTS page_files)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND rows "{\"${name}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT page.inc CONTENT "@rows@" @ONLY)

lambent_layer(viewer USES api PRIVATE nlohmann_json::nlohmann_json OpenImageDenoise TBB::tbb Threads::Threads)
target_include_directories(lambent_viewer PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(lambent_viewer SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
set_source_files_properties(server.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
