#pragma once
// What it takes to hand CUDA's memory to MPI.

namespace crosskern::mpi {

/// Whether this MPI is known to take CUDA's pointers in this run. Any doubt counts as no.
bool takes_cuda_memory();

/// MPI's transports copy through the calling thread's CUDA context, and crosskern leaves none
/// current between its calls. This makes that of `memory` current, and does nothing for null.
class CudaContextOf {
 public:
  explicit CudaContextOf(const void* memory);
  CudaContextOf(const CudaContextOf&) = delete;
  CudaContextOf& operator=(const CudaContextOf&) = delete;
  ~CudaContextOf();

 private:
  bool pushed_ = false;
};

}  // namespace crosskern::mpi
