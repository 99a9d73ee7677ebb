// NVTX is header-only and links no vendor library, so it serves every backend from the core.
#include "backends/nvtx/range.hpp"

#ifdef CROSSKERN_HAS_NVTX
#include <nvtx3/nvToolsExt.h>

crosskern::seam::Range::Range(const char* name) { nvtxRangePushA(name); }
crosskern::seam::Range::~Range() { nvtxRangePop(); }
#else
crosskern::seam::Range::Range(const char* /*name*/) {}
crosskern::seam::Range::~Range() = default;
#endif
