// The portable dialect in CUDA, as docs/kernel.md defines it. Users' kernels see all of this file,
// so any further name must start with CROSSKERN_.
#define KERNEL extern "C" __global__ void
#define FUNCTION static __device__ inline
#define GLOBAL
#define LOCAL __shared__
#define IN_LOCAL
#define RESTRICT __restrict__
#define BARRIER() __syncthreads()
#define ATOMIC_ADD(address, value) atomicAdd(address, value)

#define CROSSKERN_AXIS(of, axis) ((size_t)((axis) == 0 ? of.x : (axis) == 1 ? of.y : of.z))
#define LOCAL_ID(axis) CROSSKERN_AXIS(threadIdx, axis)
#define LOCAL_SIZE(axis) CROSSKERN_AXIS(blockDim, axis)
#define GROUP_ID(axis) CROSSKERN_AXIS(blockIdx, axis)
#define GROUP_COUNT(axis) CROSSKERN_AXIS(gridDim, axis)
#define GLOBAL_ID(axis) (GROUP_ID(axis) * LOCAL_SIZE(axis) + LOCAL_ID(axis))
#define GLOBAL_SIZE(axis) (GROUP_COUNT(axis) * LOCAL_SIZE(axis))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
