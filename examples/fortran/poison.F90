! This file replaces Src/poison.F of SIESTA 5.4; docs/fortran.md has the steps. It follows SIESTA's
! own macros: GRID_SP for meshes in single precision, and MPI.

! What stays between the calls: the device, and a solver with its plans.
module poison_solver
  use, intrinsic :: iso_c_binding, only: c_associated, c_float, dp => c_double
  use crosskern
#ifdef MPI
  use crosskern_mpi
#endif
  implicit none
  private
  public :: dp, grid_p, device, solver, prepare

#ifdef GRID_SP
  integer, parameter :: grid_p = c_float
#else
  integer, parameter :: grid_p = dp
#endif

  type(crosskern_context), protected :: device
#ifdef MPI
  type(crosskern_mpi_hartree), protected :: solver
  integer, allocatable :: planned_pencils(:, :)
#else
  type(crosskern_hartree), protected :: solver
#endif
  integer :: planned_mesh(3) = 0
  real(dp) :: planned_cell(3, 3) = 0

contains

  ! Makes the solver for this cell and mesh, of which this rank holds `box` points along each axis.
  ! A new cell alone compiles and allocates nothing. `reports` is true on one rank.
  subroutine prepare(cell, mesh, box, reports)
    real(dp), intent(in) :: cell(3, 3)
    integer, intent(in) :: mesh(3), box(3)
    logical, intent(out) :: reports
    logical :: is_new

    call plan(cell, mesh, box, is_new, reports)
    if (.not. is_new .and. .not. all(abs(cell - planned_cell) <= 0)) call solver%set_cell(cell)
    planned_mesh = mesh
    planned_cell = cell
  end subroutine

#ifdef MPI
  subroutine plan(cell, mesh, box, is_new, reports)
    ! SIESTA's MPI_Comm_World holds only the ranks that call poison, which may be fewer than all.
    use mpi_siesta
    real(dp), intent(in) :: cell(3, 3)
    integer, intent(in) :: mesh(3), box(3)
    logical, intent(out) :: is_new, reports
    integer, allocatable :: pencils(:, :)
    integer :: rank, ranks, comm, error

    call MPI_Comm_rank(MPI_Comm_World, rank, error)
    call MPI_Comm_size(MPI_Comm_World, ranks, error)
    reports = rank == 0
    allocate (pencils(3, 0:ranks - 1))
    call MPI_Allgather(box(1), 3, MPI_Integer, pencils(1, 0), 3, MPI_Integer, MPI_Comm_World, error)
    is_new = any(mesh /= planned_mesh)
    if (.not. is_new) is_new = any(pencils /= planned_pencils)
    if (.not. is_new) return

    comm = transfer(MPI_Comm_World, comm)  ! The integer handle, under mpi_f08 too
    if (.not. c_associated(device%handle)) call crosskern_mpi_open_device(device, comm)
    call solver%create_on_box(device, comm, cell, mesh, first_point(pencils(:, :rank - 1), mesh), &
                              box, real_kind=grid_p, cutoff=.true.)
    planned_pencils = pencils
  end subroutine

  ! Where the pencil after those of the `earlier` ranks begins. The ranks count along the second
  ! axis first.
  function first_point(earlier, mesh) result(first)
    integer, intent(in) :: earlier(:, :), mesh(3)
    integer :: first(3), rank
    first = 1
    do rank = 1, size(earlier, 2)
      if (any(earlier(:, rank) == 0)) cycle
      first(2) = first(2) + earlier(2, rank)
      if (first(2) > mesh(2)) first(2:) = [1, first(3) + earlier(3, rank)]
    end do
  end function
#else
  subroutine plan(cell, mesh, box, is_new, reports)
    real(dp), intent(in) :: cell(3, 3)
    integer, intent(in) :: mesh(3), box(3)
    logical, intent(out) :: is_new, reports

    if (any(box /= mesh)) error stop 'poison got a part of the mesh: compile it with -DMPI'
    reports = .true.
    is_new = any(mesh /= planned_mesh)
    if (.not. c_associated(device%handle)) call device%create()
    if (is_new) call solver%create(device, cell, mesh, real_kind=grid_p, cutoff=.true.)
  end subroutine
#endif

end module poison_solver

! Solves Poisson's equation on this rank's n1 x n2 x n3 points of the mesh. `v` may be `rho`.
subroutine poison(cell, n1, n2, n3, mesh, rho, u, v, stress, nsm)
  use crosskern, only: crosskern_hartree_result
  use poison_solver
  implicit none
  integer, intent(in) :: n1, n2, n3, mesh(3)
  integer, intent(in) :: nsm                   ! Not needed: the boxes say where the cuts are
  real(dp), intent(in) :: cell(3, 3)           ! One vector in each column, in Bohr
  real(grid_p), target :: rho(n1, n2, n3)      ! Electrons/Bohr^3
  real(grid_p), target :: v(n1, n2, n3)        ! Ry
  real(dp), intent(out) :: u, stress(3, 3)     ! Ry and Ry/Bohr^3
  type(crosskern_hartree_result) :: result
  logical :: reports

  if (nsm < 0) continue  ! Keeps compilers from warning of an unused argument
  call prepare(cell, mesh, [n1, n2, n3], reports)
  call solver%solve(rho, v, result)

  ! Every rank has the whole mesh's sums, and SIESTA adds up what the ranks return.
  u = merge(result%energy, 0.0_dp, reports)
  stress = merge(result%stress, 0.0_dp, reports)
end subroutine poison
