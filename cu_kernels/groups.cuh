// CUDA's words for the kernels in shared_kernels/.
#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP_SIZE)

// So many threads fill a multiprocessor's four register files at that count each.
#define LEAN_KERNEL(registers) \
  extern "C" __global__ void __launch_bounds__(512 / (registers)*128, 1)

#define LOCAL __shared__
#define IN_LOCAL
#define GROUP ((Signed64)blockIdx.x)
#define ITEM ((int)threadIdx.x)
#define ITEMS ((int)blockDim.x)
#define BARRIER() __syncthreads()
#define LOWER_TO(address, value) atomicMin(address, value)
#define COUNT_UP(address) atomicAdd(address, 1U)
#define PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" ::"l"(address))

// Keeps a pointer as it is, where the compiler would work it out again at each use.
#define HOLD(pointer)      \
  asm("" : "+l"(pointer)); \
  __builtin_assume(__isGlobal(pointer))
