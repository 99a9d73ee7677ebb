// The fused Hartree solver. Its programs are specialised to the mesh by the defines that
// workloads/hartree/fused/program.cpp lists.

// The values of PASS.
#define ROWS 1
#define COLUMNS 2
#define THIRD_AXIS 3
#define CHAINED_PLANES 4
#define WHOLE_PLANES 5

#include "workloads/dialect.h"

#if TAKES_PTX
// A register limit tells the compiler no group size. With this bound it drops many tests of
// indices.
#undef ITEM
#define ITEM ((int)min((unsigned)LOCAL_ID(0), GROUP_SIZE - 1U))
#endif

#include "workloads/hartree/formulas/hartree.h"
#include "workloads/hartree/kernels/fft.h"
#include "workloads/hartree/kernels/fused_layout.h"
#include "workloads/hartree/kernels/fused_memory.h"

#if PASS == THIRD_AXIS
#include "workloads/hartree/kernels/fused_lines.h"
#else
#include "workloads/hartree/kernels/fused_planes.h"
#endif
#if PASS == ROWS || PASS == CHAINED_PLANES
#include "workloads/hartree/kernels/fused_rows.h"
#endif
#if PASS == COLUMNS || PASS == CHAINED_PLANES
#include "workloads/hartree/kernels/fused_columns.h"
#endif
#if PASS == CHAINED_PLANES
#include "workloads/hartree/kernels/fused_chained.h"
#endif
#if PASS == WHOLE_PLANES
#include "workloads/hartree/kernels/fused_whole.h"
#endif
