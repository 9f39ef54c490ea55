find_library(ICU_LIBRARY icuuc REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
lambent_layer(base PUBLIC fmt::fmt PRIVATE ${ICU_LIBRARY} TBB::tbb SOURCES ${sources})

# A shared library knows where it lies, whichever program or interpreter has loaded it.
add_library(lambent_home SHARED module/library_folder.cpp)
target_include_directories(lambent_home PRIVATE ${PROJECT_BINARY_DIR}/layers/base)
target_link_libraries(lambent_home PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(lambent_base PUBLIC lambent_home)
