# The target lambent_kernels: the GPU's kernels, in one file that the driver loads at run time. With no
# nvcc it builds nothing. The program does not depend on it, so a render on the CPU never waits for nvcc.

find_program(LAMBENT_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin
             DOC "NVIDIA's compiler; OFF builds no kernels")
set(LAMBENT_CUDA_ARCHITECTURES 80 90 CACHE STRING "GPUs to compile for; the last is also kept as PTX for later ones")

set(source ${PROJECT_SOURCE_DIR}/src)
set(kernels ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lambent_kernels.fatbin)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${source}/math/*.h ${source}/kernel/*.h ${source}/backends/cuda/device/*.h)

# Kernels from older sources would misread a newer program's tables, so building that removes them.
add_custom_command(
  OUTPUT kernels.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -f ${kernels}
  COMMAND ${CMAKE_COMMAND} -E touch kernels.stamp
  DEPENDS ${headers} ${source}/backends/cuda/bvh/bvh.h ${source}/backends/cuda/kernels.cu
  COMMENT "Discarding old GPU kernels")
target_sources(lambent_cuda PRIVATE kernels.stamp)

if(NOT LAMBENT_NVCC)
  message(STATUS "No nvcc: the GPU's kernels will not be built")
  add_custom_target(lambent_kernels)
  return()
endif()

foreach(architecture IN LISTS LAMBENT_CUDA_ARCHITECTURES)
  list(APPEND targets -gencode arch=compute_${architecture},code=sm_${architecture})
endforeach()
list(GET LAMBENT_CUDA_ARCHITECTURES -1 newest)
list(APPEND targets -gencode arch=compute_${newest},code=compute_${newest})

# Of the options: without -Werror, nvcc turns a call to a host function into a kernel that does nothing.
# Warning 177 calls variables unused that are not, and the host's compiler finds those that are.
add_custom_command(
  OUTPUT ${kernels}
  COMMAND ${LAMBENT_NVCC} --options-file ${source}/backends/cuda/nvcc.options ${targets} -ccbin ${CMAKE_CXX_COMPILER}
          -I ${source} ${source}/backends/cuda/kernels.cu -o ${kernels}
  DEPENDS kernels.stamp ${source}/backends/cuda/nvcc.options
  COMMENT "Building the GPU's kernels"
  VERBATIM)
add_custom_target(lambent_kernels ALL DEPENDS ${kernels})
