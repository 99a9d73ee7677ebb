// The portable dialect in OpenCL C, as docs/kernel.md defines it. Users' kernels see all of this
// file, so any further name must start with CROSSKERN_.
#define KERNEL kernel void
#define FUNCTION static inline
#define GLOBAL global
#define LOCAL local
#define IN_LOCAL local
#define RESTRICT restrict
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ATOMIC_ADD(address, value) atomic_add(address, value)

#define LOCAL_ID(axis) get_local_id(axis)
#define LOCAL_SIZE(axis) get_local_size(axis)
#define GROUP_ID(axis) get_group_id(axis)
#define GROUP_COUNT(axis) get_num_groups(axis)
#define GLOBAL_ID(axis) get_global_id(axis)
#define GLOBAL_SIZE(axis) get_global_size(axis)
