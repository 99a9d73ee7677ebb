// The fused Hartree solver. Its programs are specialised to the mesh by the defines that
// workloads/hartree/fused/plan.cpp lists.
#include "workloads/dialect.h"
#include "workloads/hartree/kernels/fft.h"
#include "workloads/hartree/kernels/fused_layout.h"
#include "workloads/hartree/kernels/fused_memory.h"

#if AXES == 3
#include "workloads/hartree/kernels/fused_lines.h"
#endif
#if AXES == 1 || AXES == 12
#include "workloads/hartree/kernels/fused_rows.h"
#endif
#if AXES == 2 || AXES == 12
#include "workloads/hartree/kernels/fused_columns.h"
#endif
#if AXES == 12
#include "workloads/hartree/kernels/fused_planes.h"
#endif
