! Stands in for SIESTA's module of this name, in which MPI_Comm_World is a variable.
module mpi_siesta
  use mpi_f08, all_ranks => MPI_Comm_World
  implicit none
  type(MPI_Comm) :: MPI_Comm_World
end module mpi_siesta
