#pragma once

/// Builds a kernel for each vector width. The loader picks the widest that the processor has.
#ifdef __x86_64__
#define CROSSKERN_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define CROSSKERN_VECTORISED
#endif
