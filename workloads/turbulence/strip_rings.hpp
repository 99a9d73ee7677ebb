#pragma once
// Lays out the rings of local memory through which a strip's rows pass.

#include <array>

#include "workloads/turbulence/chain_tables.hpp"

namespace crosskern::turbulence {

/// One array's ring. The members are those of Ring in workloads/turbulence/kernels/strip_rings.h.
struct StripRing {
  int width = 0;
  int offset = 0;
  int pitch = 0;
  int slots = 1;
  int period = 1;
  int west = 0, east = 0;
  int south = 0, north = 0;
  int lead = -1;
  int lag = 0;
};

struct StripRings {
  std::array<StripRing, cpu_kernels::SLOT_COUNT> rings;
  int floats = 0;  ///< In all rings
};

/// `depth` is the number of rows that bulk copies fetch ahead, plus one; it is 1 for plain copies.
StripRings lay_out_rings(const ChainPlan& plan, int columns, int depth, bool arrays_are_aligned);

}  // namespace crosskern::turbulence
