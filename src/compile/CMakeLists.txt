lambent_layer(compile USES scene kernel lpe PRIVATE TBB::tbb)

# A fingerprint goes by the native format's keys, which are declared once and need only the scene. Those
# headers alone are reached from here.
file(GLOB keys CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/formats/native/*keys.h)
set(root ${PROJECT_BINARY_DIR}/layers/keys)
file(MAKE_DIRECTORY ${root}/formats/native)
foreach(header ${keys})
  cmake_path(GET header FILENAME name)
  file(CREATE_LINK ${header} ${root}/formats/native/${name} SYMBOLIC)
endforeach()
set_source_files_properties(description.cpp PROPERTIES INCLUDE_DIRECTORIES ${root})
