add_executable(gpu_pack pack.cpp)
target_link_libraries(gpu_pack PRIVATE lambent_cuda lambent_compile lambent_formats)

# The runners are copied to other machines, with their few libraries in ../lib.
add_executable(gpu_runner gpu_runner.cpp runner.cpp)
target_link_libraries(gpu_runner PRIVATE lambent_cuda)
# For references, and for timing beside the GPU.
add_executable(cpu_runner cpu_runner.cpp runner.cpp)
target_link_libraries(cpu_runner PRIVATE lambent_cpu lambent_cuda)
set_property(TARGET gpu_runner cpu_runner APPEND PROPERTY BUILD_RPATH $ORIGIN/../lib)
set_property(TARGET gpu_runner cpu_runner APPEND PROPERTY LINK_OPTIONS LINKER:--as-needed)
