// The formulas and the parameters of every kernel of the turbulence step.
#include "workloads/dialect.h"
#include "workloads/turbulence/formulas/mxdefm.h"
#include "workloads/turbulence/formulas/turbulence.h"

#define PARAMETERS ChainPlan plan, GLOBAL const float *levels ALL_ARRAYS(AS_PARAMETER)
