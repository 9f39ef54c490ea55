add_executable(gpu_pack pack.cpp)
target_link_libraries(gpu_pack PRIVATE lambent_cuda lambent_compile lambent_formats)

# The runner is copied to machines that have none of the libraries, so it takes only the sources that need none.
set(source ${PROJECT_SOURCE_DIR}/src)
add_executable(gpu_runner gpu_runner.cpp runner.cpp ${source}/transport/iterations.cpp
                          ${source}/backends/cuda/gpu_executor.cpp ${source}/backends/cuda/wavefront.cpp)
target_include_directories(gpu_runner PRIVATE ${source})
target_link_libraries(gpu_runner PRIVATE fmt::fmt-header-only ${CMAKE_DL_LIBS})
target_link_options(gpu_runner PRIVATE -static-libstdc++ -static-libgcc)

# The same around the CPU back end, for references and for timing beside the GPU.
add_executable(cpu_runner cpu_runner.cpp runner.cpp)
target_link_libraries(cpu_runner PRIVATE lambent_cpu lambent_cuda)
