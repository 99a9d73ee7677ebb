// All formulas of the turbulence step but MXDEFM's, which must come first.
#include "workloads/turbulence/formulas/bruvais.h"
#include "workloads/turbulence/formulas/strain.h"
#include "workloads/turbulence/formulas/tkemy.h"
// These two use the types above.
#include "workloads/turbulence/formulas/chain.h"
#include "workloads/turbulence/formulas/klbnd.h"
