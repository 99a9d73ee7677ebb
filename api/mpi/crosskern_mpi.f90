! The Fortran interface of crosskern under MPI. It needs the module crosskern and libcrosskern_mpi.
! It uses no MPI module, so a communicator is an integer: under mpi_f08, pass comm%MPI_VAL.
!
! If a collective call fails on any rank, every rank gets the same `stat` and message. Without
! `stat`, every rank stops.
module crosskern_mpi
  use, intrinsic :: iso_c_binding
  use crosskern_edge
  use crosskern_layer
  use crosskern_hartree_solver
  implicit none
  private
  public :: crosskern_mpi_open_device, crosskern_mpi_even_slab

  integer, parameter, public :: crosskern_transport_automatic = 0, crosskern_transport_staged = 1, &
    crosskern_transport_direct = 2

  ! One rank's messages. Their time counts in none of the context's phases.
  type, bind(c), public :: crosskern_mpi_exchange
    integer(c_size_t), private :: size = 0
    real(c_double) :: time_ms = 0     ! Spent in sending and receiving
    real(c_double) :: waiting_ms = 0  ! Spent in waiting for slower ranks, and for the sums
    integer(c_size_t) :: bytes_sent = 0, bytes_received = 0
    integer(c_int32_t) :: staged = 0  ! 1 if the data go through pinned host memory
    integer(c_int32_t), private :: reserved = 0
  end type

  ! crosskern_hartree on a mesh that is cut into slabs or boxes, one for each rank.
  type, public :: crosskern_mpi_hartree
    type(c_ptr) :: handle = c_null_ptr
    integer(c_size_t), private :: extents(3) = 0
    integer, private :: value_bytes = 0
  contains
    procedure :: create, create_on_box, destroy, set_cell, exchange, reset_exchange
    procedure, private :: solve_single, solve_double, solve_buffers
    generic :: solve => solve_single, solve_double, solve_buffers
  end type

  type, bind(c) :: c_slab
    integer(c_size_t) :: size = 0, first = 0, count = 0
    integer(c_int32_t) :: transport = 0, reserved = 0
  end type

  type, bind(c) :: c_box
    integer(c_size_t) :: size = 0, first(3) = 0, count(3) = 0
    integer(c_int32_t) :: transport = 0, reserved = 0
  end type

  ! The first members of crosskern_device_info.
  type, bind(c) :: c_device_id
    integer(c_size_t) :: size = 0
    character(kind=c_char) :: id(32) = c_null_char
  end type

  ! `earlier` is the status of this rank's own checks. If it is a failure, all ranks return one.
  interface
    integer(c_int) function c_mpi_device(comm, selector, device) &
      bind(c, name='crosskern_mpi_fortran_device')
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: selector(*)
      type(c_device_id), intent(inout) :: device
    end function
    integer(c_int) function c_mpi_agree(earlier, comm) bind(c, name='crosskern_mpi_fortran_agree')
      import
      integer(c_int), value :: earlier, comm
    end function
    integer(c_int) function c_mpi_even_slab(comm, planes, slab) &
      bind(c, name='crosskern_mpi_fortran_even_slab')
      import
      integer(c_int), value :: comm
      integer(c_size_t), value :: planes
      type(c_slab), intent(inout) :: slab
    end function
    integer(c_int) function c_mpi_create(earlier, context, comm, options, slab, solver) &
      bind(c, name='crosskern_mpi_fortran_create')
      import
      integer(c_int), value :: earlier, comm
      type(c_ptr), value :: context
      type(c_hartree_options), intent(in) :: options
      type(c_slab), intent(in) :: slab
      type(c_ptr), intent(inout) :: solver
    end function
    integer(c_int) function c_mpi_create_on_box(earlier, context, comm, options, box, solver) &
      bind(c, name='crosskern_mpi_fortran_create_on_box')
      import
      integer(c_int), value :: earlier, comm
      type(c_ptr), value :: context
      type(c_hartree_options), intent(in) :: options
      type(c_box), intent(in) :: box
      type(c_ptr), intent(inout) :: solver
    end function
    subroutine c_mpi_destroy(solver) bind(c, name='crosskern_mpi_hartree_destroy')
      import
      type(c_ptr), value :: solver
    end subroutine
    integer(c_int) function c_mpi_solve(earlier, solver, density, potential, result) &
      bind(c, name='crosskern_mpi_fortran_solve')
      import
      integer(c_int), value :: earlier
      type(c_ptr), value :: solver
      type(c_array), value :: density, potential
      type(c_hartree_result), intent(inout) :: result
    end function
    integer(c_int) function c_mpi_set_cell(solver, cell) &
      bind(c, name='crosskern_mpi_hartree_set_cell')
      import
      type(c_ptr), value :: solver
      real(c_double), intent(in) :: cell(3, 3)
    end function
    integer(c_int) function c_mpi_exchange(solver, report) &
      bind(c, name='crosskern_mpi_hartree_exchange')
      import
      type(c_ptr), value :: solver
      type(crosskern_mpi_exchange), intent(inout) :: report
    end function
    integer(c_int) function c_mpi_reset(solver) bind(c, name='crosskern_mpi_hartree_reset_exchange')
      import
      type(c_ptr), value :: solver
    end function
  end interface

contains

  ! Collective. Like context%create, but spreads a node's ranks over its devices in turn.
  subroutine crosskern_mpi_open_device(context, comm, device, timing, math, caching, pooling, &
                                       prebuilt, cpu_threads, transfer_threads, stat)
    type(crosskern_context), intent(inout) :: context
    integer, intent(in) :: comm
    character(len=*), intent(in), optional :: device
    integer, intent(in), optional :: timing, math, caching, cpu_threads, transfer_threads
    logical, intent(in), optional :: pooling, prebuilt
    integer, intent(out), optional :: stat
    type(c_device_id), target :: chosen
    character(len=:), allocatable :: selector
    integer(c_int) :: status
    integer :: opened

    selector = c_null_char
    if (present(device)) selector = trim(device)//c_null_char
    chosen%size = c_sizeof(chosen)
    status = c_mpi_device(int(comm, c_int), selector, chosen)
    if (status == crosskern_ok) then
      call context%create(from_c(c_loc(chosen%id)), timing=timing, math=math, caching=caching, &
                          pooling=pooling, prebuilt=prebuilt, cpu_threads=cpu_threads, &
                          transfer_threads=transfer_threads, stat=opened)
      status = c_mpi_agree(int(opened, c_int), int(comm, c_int))
    end if
    if (status /= crosskern_ok) call context%destroy()
    call conclude(status, stat)
  end subroutine

  ! Divides all_planes evenly among the ranks, and gives this rank's part. Planes count from 1.
  subroutine crosskern_mpi_even_slab(comm, all_planes, first_plane, planes, stat)
    integer, intent(in) :: comm, all_planes
    integer, intent(out) :: first_plane, planes
    integer, intent(out), optional :: stat
    type(c_slab) :: slab
    integer(c_int) :: status
    status = crosskern_ok
    slab%size = c_sizeof(slab)
    if (all_planes < 0) call refuse('the number of planes must not be negative', status)
    if (status == crosskern_ok) then
      status = c_mpi_even_slab(int(comm, c_int), int(all_planes, c_size_t), slab)
    end if
    first_plane = int(slab%first) + 1
    planes = int(slab%count)
    call conclude(status, stat)
  end subroutine

  ! Collective. `mesh` is the whole mesh. This rank holds `planes` planes of its third axis, from
  ! first_plane, which counts from 1.
  subroutine create(self, context, comm, cell, mesh, first_plane, planes, real_kind, layout, &
                    boundary, cutoff, dipole_correction, fft, tune, transport, stat, recentre)
    class(crosskern_mpi_hartree), intent(inout) :: self
    type(crosskern_context), intent(in) :: context
    integer, intent(in) :: comm, mesh(3), first_plane, planes
    real(c_double), intent(in) :: cell(3, 3)
    integer, intent(in), optional :: real_kind, layout, boundary, transport
    logical, intent(in), optional :: cutoff, dipole_correction, tune, recentre
    character(len=*), intent(in), optional :: fft
    integer, intent(out), optional :: stat
    type(c_hartree_options) :: options
    type(c_slab) :: slab
    character(kind=c_char, len=:), allocatable, target :: path
    integer(c_int) :: status

    status = crosskern_ok
    call to_hartree_options(options, status, cell, mesh, real_kind, layout, boundary, cutoff, &
                            dipole_correction, tune, recentre)
    call prepare(self, options, path, [mesh(1), mesh(2), planes], fft)
    if (planes < 0) call refuse('the number of planes must not be negative', status)
    if (planes > 0 .and. first_plane < 1) call refuse('first_plane counts from 1', status)
    slab = c_slab(c_sizeof(slab), max(first_plane, 1) - 1, planes)
    if (present(transport)) slab%transport = int(transport, c_int32_t)
    call conclude(c_mpi_create(status, context%handle, int(comm, c_int), options, slab, &
                               self%handle), stat)
  end subroutine

  ! Collective. This rank holds count(i) points along axis i, from first(i), which counts from 1.
  subroutine create_on_box(self, context, comm, cell, mesh, first, count, real_kind, layout, &
                           boundary, cutoff, dipole_correction, fft, tune, transport, stat, &
                           recentre)
    class(crosskern_mpi_hartree), intent(inout) :: self
    type(crosskern_context), intent(in) :: context
    integer, intent(in) :: comm, mesh(3), first(3), count(3)
    real(c_double), intent(in) :: cell(3, 3)
    integer, intent(in), optional :: real_kind, layout, boundary, transport
    logical, intent(in), optional :: cutoff, dipole_correction, tune, recentre
    character(len=*), intent(in), optional :: fft
    integer, intent(out), optional :: stat
    type(c_hartree_options) :: options
    type(c_box) :: box
    character(kind=c_char, len=:), allocatable, target :: path
    integer(c_int) :: status

    status = crosskern_ok
    call to_hartree_options(options, status, cell, mesh, real_kind, layout, boundary, cutoff, &
                            dipole_correction, tune, recentre)
    call prepare(self, options, path, count, fft)
    if (any(count < 0)) call refuse('a box''s count must not be negative', status)
    if (all(count > 0) .and. any(first < 1)) call refuse('a box''s first counts from 1', status)
    box = c_box(c_sizeof(box), max(first, 1) - 1, count)
    if (present(transport)) box%transport = int(transport, c_int32_t)
    call conclude(c_mpi_create_on_box(status, context%handle, int(comm, c_int), options, box, &
                                      self%handle), stat)
  end subroutine

  ! Empties the solver, and notes the shape of its arrays. `options` points into `path` afterwards.
  subroutine prepare(self, options, path, count, fft)
    class(crosskern_mpi_hartree), intent(inout) :: self
    type(c_hartree_options), intent(inout) :: options
    character(kind=c_char, len=:), allocatable, target, intent(out) :: path
    integer, intent(in) :: count(3)
    character(len=*), intent(in), optional :: fft
    call self%destroy()
    if (present(fft)) then
      path = trim(fft)//c_null_char
      options%fft = c_loc(path)
    end if
    self%value_bytes = merge(4, 8, options%precision == 1)
    self%extents = count
    if (options%layout == crosskern_padded .and. count(1) > 0) self%extents(1) = 2*(count(1)/2) + 2
  end subroutine

  subroutine destroy(self)
    class(crosskern_mpi_hartree), intent(inout) :: self
    call c_mpi_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  ! Collective. After a failure, all ranks keep the old cell.
  subroutine set_cell(self, cell, stat)
    class(crosskern_mpi_hartree), intent(in) :: self
    real(c_double), intent(in) :: cell(3, 3)
    integer, intent(out), optional :: stat
    call conclude(c_mpi_set_cell(self%handle, cell), stat)
  end subroutine

  ! This rank's messages since `create` or `reset_exchange`.
  function exchange(self) result(report)
    class(crosskern_mpi_hartree), intent(in) :: self
    type(crosskern_mpi_exchange) :: report
    report%size = c_sizeof(report)
    call conclude(c_mpi_exchange(self%handle, report))
  end function

  subroutine reset_exchange(self, stat)
    class(crosskern_mpi_hartree), intent(in) :: self
    integer, intent(out), optional :: stat
    call conclude(c_mpi_reset(self%handle), stat)
  end subroutine

  subroutine solve_views(self, density, potential, earlier, result, stat)
    type(crosskern_mpi_hartree), intent(in) :: self
    type(c_array), intent(in) :: density, potential
    integer(c_int), intent(in) :: earlier
    type(crosskern_hartree_result), intent(out), optional :: result
    integer, intent(out), optional :: stat
    type(c_hartree_result) :: solved
    integer(c_int) :: status
    solved%size = c_sizeof(solved)
    status = c_mpi_solve(earlier, self%handle, density, potential, solved)
    if (present(result)) call from_hartree_result(solved, result)
    call conclude(status, stat)
  end subroutine

  subroutine solve_arrays(self, density, potential, value_bytes, result, stat)
    type(crosskern_mpi_hartree), intent(in) :: self
    type(*), target :: density(..), potential(..)
    integer, intent(in) :: value_bytes
    type(crosskern_hartree_result), intent(out), optional :: result
    integer, intent(out), optional :: stat
    type(c_array) :: from, to
    integer(c_int) :: status
    status = crosskern_ok
    if (value_bytes /= self%value_bytes) then
      call refuse('the arrays are not of the real_kind that the solver was created for', status)
    end if
    call describe('the density', density, value_bytes, self%extents, from, status)
    call describe('the potential', potential, value_bytes, self%extents, to, status)
    call solve_views(self, from, to, status, result, stat)
  end subroutine

  ! Collective. The arrays hold this rank's points, and may be the same array. Every rank gets the
  ! whole mesh's result.
  subroutine solve_double(self, density, potential, result, stat)
    class(crosskern_mpi_hartree), intent(in) :: self
    real(c_double), intent(in), target :: density(..)
    real(c_double), intent(inout), target :: potential(..)
    type(crosskern_hartree_result), intent(out), optional :: result
    integer, intent(out), optional :: stat
    call solve_arrays(self, density, potential, 8, result, stat)
  end subroutine

  subroutine solve_single(self, density, potential, result, stat)
    class(crosskern_mpi_hartree), intent(in) :: self
    real(c_float), intent(in), target :: density(..)
    real(c_float), intent(inout), target :: potential(..)
    type(crosskern_hartree_result), intent(out), optional :: result
    integer, intent(out), optional :: stat
    call solve_arrays(self, density, potential, 4, result, stat)
  end subroutine

  subroutine solve_buffers(self, density, potential, result, stat)
    class(crosskern_mpi_hartree), intent(in) :: self
    type(crosskern_buffer), intent(in) :: density, potential
    type(crosskern_hartree_result), intent(out), optional :: result
    integer, intent(out), optional :: stat
    call solve_views(self, c_array(buffer=density%handle), c_array(buffer=potential%handle), &
                     0_c_int, result, stat)
  end subroutine

end module crosskern_mpi
