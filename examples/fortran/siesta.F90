! Calls poison.F90 as SIESTA does in a relaxation, and compares it with SIESTA's own results.
! Usage: example-fortran-siesta data/siesta/CASE...    CROSSKERN_DEVICE picks the device.
! With -DMPI it does so on every grid of pencils that the ranks can form.
program siesta
  use, intrinsic :: iso_fortran_env, only: int32, real32
  use crosskern, only: crosskern_counters
  use poison_solver, only: dp, grid_p, device
  use reference_data
#ifdef MPI
  use mpi_siesta
#endif
  implicit none
  external :: poison
  real(dp), parameter :: tolerance = merge(1e-12_dp, 1e-5_dp, grid_p == dp)
  real(dp) :: cell(3, 3), true_u, true_stress(3, 3)
  real(dp), allocatable :: rho(:), true_v(:)
  integer :: mesh(3), first(3), box(3), rank = 0, ranks = 1, i, along_y

  if (command_argument_count() == 0) error stop 'usage: example-fortran-siesta data/siesta/CASE...'
#ifdef MPI
  ! The last rank stays out, as those that SIESTA keeps for PEXSI do.
  call MPI_Init()
  call MPI_Comm_rank(all_ranks, rank)
  call MPI_Comm_size(all_ranks, ranks)
  ranks = max(ranks - 1, 1)
  call MPI_Comm_split(all_ranks, rank/ranks, rank, MPI_Comm_World)
#endif
  do i = 1, merge(command_argument_count(), 0, rank < ranks)
    call read_case(argument(i))
    do along_y = 1, ranks
      if (mod(ranks, along_y) /= 0) cycle
      call relax(along_y, nsm=2)
      if (ranks > 1) call relax(along_y, nsm=16)  ! Some pencils are then empty
    end do
  end do
#ifdef MPI
  call MPI_Finalize()
#endif

contains

  subroutine relax(along_y, nsm)
    integer, intent(in) :: along_y, nsm
    real(dp), parameter :: scale = 1.02_dp
    real(grid_p), allocatable :: own(:), v(:)
    real(dp) :: u, stress(3, 3)
    type(crosskern_counters) :: earlier, later

    call cut(1, 1, 0, nsm)
    call cut(2, along_y, mod(rank, along_y), nsm)
    call cut(3, ranks/along_y, rank/along_y, nsm)
    if (rank == 0) print '(a, " on ", i0, " x ", i0)', argument(i), along_y, ranks/along_y
    allocate (own, source=real(own_part(rho), grid_p))
    allocate (v, mold=own)
    call poison(cell, box(1), box(2), box(3), mesh, own, u, v, stress, nsm)
    call compare('as given', u, real(v, dp), stress)
    earlier = device%counters()

    ! With the same density values, the results grow as known powers of the cell's size.
    call poison(scale*cell, box(1), box(2), box(3), mesh, own, u, v, stress, nsm)
    call compare('larger cell', u/scale**5, v/scale**2, stress/scale**2)

    call poison(cell, box(1), box(2), box(3), mesh, own, u, own, stress, nsm)
    call compare('in place', u, real(own, dp), stress)

    later = device%counters()
    if (later%compiles /= earlier%compiles .or. later%binary_loads /= earlier%binary_loads .or. &
        later%device_allocations /= earlier%device_allocations) then
      error stop 'a new cell compiled or allocated'
    end if
  end subroutine

  ! Takes one of `parts` runs of an axis. They end at multiples of nsm, and the first are longer.
  subroutine cut(axis, parts, part, nsm)
    integer, intent(in) :: axis, parts, part, nsm
    integer :: steps, ends(2)
    steps = (mesh(axis) + nsm - 1)/nsm
    ends = [part, part + 1]
    ends = min(nsm*(ends*(steps/parts) + min(ends, mod(steps, parts))), mesh(axis))
    first(axis) = ends(1) + 1
    box(axis) = ends(2) - ends(1)
  end subroutine

  function own_part(whole) result(part)
    real(dp), intent(in) :: whole(mesh(1), mesh(2), mesh(3))
    real(dp), allocatable :: part(:)
    part = [whole(:, first(2):first(2) + box(2) - 1, first(3):first(3) + box(3) - 1)]
  end function

  subroutine compare(label, u, v, stress)
    character(len=*), intent(in) :: label
    real(dp), intent(in) :: u, v(:), stress(3, 3)
    real(dp) :: sums(10), errors(3)
    sums = [u, stress]
#ifdef MPI
    call MPI_Allreduce(MPI_In_place, sums, 10, MPI_Double_precision, MPI_Sum, MPI_Comm_World)
#endif
    errors = [abs(sums(1)/true_u - 1), norm(v - own_part(true_v))/norm(true_v), &
              norm(sums(2:) - [true_stress])/norm([true_stress])]
    if (rank == 0) then
      print '(2x, a, t16, "U =", f16.12, " Ry; errors of U, V, stress:", 3es9.1, " on ", a)', &
        label, sums(1), errors, device%device_id()
    end if
    if (.not. all(errors <= tolerance)) error stop 'the result differs from SIESTA''s'
  end subroutine

  ! The largest magnitude. MAXVAL alone would pass over a NaN.
  real(dp) function norm(values)
    real(dp), intent(in) :: values(:)
    norm = maxval(abs([0.0_dp, values])) + 0*sum(values)
  end function

  subroutine read_case(folder)
    character(len=*), intent(in) :: folder
    character(len=:), allocatable :: json, name
    real(real32), allocatable :: row(:)
    integer(int32) :: sizes(3), spins
    integer :: unit, spin, start

    json = after(file_text(folder//'/expected.json'), 'drho')
    true_u = number(json, 'energy_ry')
    true_stress = reshape(numbers(json, 'stress_ry_bohr3', 9), [3, 3])
    name = after(json, 'input')
    name = name(2:index(name(2:), '"'))

    open (newunit=unit, file=folder//'/'//name, form='unformatted', status='old', action='read')
    read (unit) cell
    read (unit) sizes, spins
    mesh = sizes
    rho = spread(0.0_dp, 1, product(mesh))
    allocate (row(mesh(1)))
    do spin = 1, min(spins, 2)
      do start = 1, size(rho), mesh(1)
        read (unit) row
        rho(start:start + mesh(1) - 1) = rho(start:start + mesh(1) - 1) + row
      end do
    end do
    close (unit)
    true_v = transfer(file_text(folder//'/potential.f64'), rho)
  end subroutine

end program siesta
