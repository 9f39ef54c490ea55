# The programs of `./run bench course` and `./run bench ibl`. They are built only when asked for.
find_package(OpenImageIO REQUIRED CONFIG)

add_executable(empty_program EXCLUDE_FROM_ALL empty_program.cpp)
target_link_libraries(empty_program PRIVATE OpenImageIO::OpenImageIO)

add_executable(bare_embree EXCLUDE_FROM_ALL bare_embree.cpp)
target_link_libraries(bare_embree PRIVATE lambent_formats embree TBB::tbb)

add_executable(course_table EXCLUDE_FROM_ALL course_table.cpp ../tests/ceng795/cases.cpp)
target_include_directories(course_table PRIVATE ../tests)
target_link_libraries(course_table PRIVATE lambent_render lambent_formats)

add_executable(read_and_write EXCLUDE_FROM_ALL read_and_write.cpp)
target_link_libraries(read_and_write PRIVATE lambent_image)

add_custom_target(course_programs DEPENDS empty_program bare_embree course_table)

add_executable(time_effects EXCLUDE_FROM_ALL time_effects.cpp)
target_link_libraries(time_effects PRIVATE lambent_render lambent_formats)
