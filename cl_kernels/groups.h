// OpenCL's words for the kernels in shared_kernels/.
#ifdef __clang__
// Drivers print warnings. These are about conditions and loops that a variant makes constant.
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

// The backend takes the count from the program's define of CROSSKERN_MOST_REGISTERS.
#define LEAN_KERNEL(registers) kernel void

#define LOCAL local
#define IN_LOCAL local
#define GROUP ((Signed64)get_group_id(0))
#define ITEM ((int)get_local_id(0))
#define ITEMS ((int)get_local_size(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define LOWER_TO(address, value) atomic_min(address, value)
#define COUNT_UP(address) atomic_inc(address)

// NVIDIA's compiler takes PTX, which gives it the same two hints as CUDA's.
#ifdef cl_nv_pragma_unroll
#define PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" ::"l"(address))
#define HOLD(pointer) asm("" : "+l"(pointer))
#else
#define PREFETCH(address) prefetch((global const float*)(address), 1)
#define HOLD(pointer)
#endif
