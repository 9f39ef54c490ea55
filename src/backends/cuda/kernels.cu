// The only file that nvcc compiles: an entry point for each kernel.

#include "backends/cuda/device/kernels.h"

#define LM_ENTRY(Name, function, blocks)                                                            \
  extern "C" __global__ void __launch_bounds__(lambent::cuda::kBlockSize, blocks)                   \
      function(const __grid_constant__ lambent::cuda::Work work) {                                  \
    lambent::cuda::function(work, {blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x}); \
  }
LM_KERNELS(LM_ENTRY)
