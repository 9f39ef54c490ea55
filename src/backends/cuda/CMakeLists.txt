# None of this needs CUDA's toolkit; cmake/Cuda.cmake builds the kernels where there is one.
lambent_layer(cuda USES transport PRIVATE lambent_rays TBB::tbb ${CMAKE_DL_LIBS} SOURCES
              bvh/binary_tree.cpp bvh/build.cpp bvh/collapse.cpp gpu_executor.cpp launcher.cpp
              light_cache.cpp wavefront.cpp)

add_library(lambent_cuda_host STATIC host_executor.cpp)
target_link_libraries(lambent_cuda_host PUBLIC lambent_cuda PRIVATE TBB::tbb)
# Fusing some products and not others would open cracks between triangles.
target_compile_options(lambent_cuda_host PUBLIC -ffp-contract=off)

include(${PROJECT_SOURCE_DIR}/cmake/Cuda.cmake)
