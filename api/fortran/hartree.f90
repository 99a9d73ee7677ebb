! The Hartree solver.
module crosskern_hartree_solver
  use, intrinsic :: iso_c_binding
  use crosskern_edge
  use crosskern_layer
  implicit none
  private
  public :: to_hartree_options, from_hartree_result

  integer, parameter, public :: crosskern_dense = 0, crosskern_padded = 1, &
    crosskern_periodic = 0, crosskern_slab = 1, crosskern_isolated = 2

  type, public :: crosskern_hartree_result
    real(c_double) :: charge = 0         ! Electrons
    real(c_double) :: energy = 0         ! Ry
    real(c_double) :: stress(3, 3) = 0   ! Ry/Bohr^3; NaN unless the boundary is periodic
    real(c_double) :: dipole_moment = 0  ! Electrons times Bohr; NaN without the dipole correction
    real(c_double) :: dipole_jump = 0    ! Where the potential jumps, as a fraction of cell(:, 3);
                                         ! NaN without the dipole correction
    character(len=:), allocatable :: warnings  ! One warning on each line, or empty
    logical :: cutoff = .false.  ! Whether the waves outside the cutoff sphere were dropped
    integer :: corner(3) = 1     ! The mesh point, in the vacuum, that the solver took as the
                                 ! cell's origin for a slab or a recentred molecule
  end type

  ! Solves Poisson's equation for an electron density on one mesh.
  type, public :: crosskern_hartree
    type(c_ptr) :: handle = c_null_ptr
    integer(c_size_t), private :: extents(3) = 0
    integer, private :: value_bytes = 0
  contains
    procedure :: create, destroy, set_cell, fft
    procedure, private :: solve_single, solve_double, solve_buffers
    generic :: solve => solve_single, solve_double, solve_buffers
  end type

  type, bind(c), public :: c_hartree_options
    integer(c_size_t) :: size = 0
    real(c_double) :: cell(3, 3) = 0
    integer(c_size_t) :: mesh(3) = 0
    type(c_ptr) :: fft = c_null_ptr
    integer(c_int32_t) :: precision = 0, layout = 0, boundary = 0, no_cutoff = 0, &
      dipole_correction = 0, tune = 0, cutoff = 0, recentre = 0
  end type

  type, bind(c), public :: c_hartree_result
    integer(c_size_t) :: size = 0
    real(c_double) :: charge = 0, energy = 0, stress(3, 3) = 0, dipole_moment = 0, dipole_jump = 0
    type(c_ptr) :: warnings = c_null_ptr
    integer(c_size_t) :: corner(3) = 0
    integer(c_int32_t) :: cutoff = 0, reserved = 0
  end type

  interface
    integer(c_int) function c_create(context, options, solver) &
      bind(c, name='crosskern_hartree_create')
      import
      type(c_ptr), value :: context
      type(c_hartree_options), intent(in) :: options
      type(c_ptr), intent(out) :: solver
    end function
    subroutine c_destroy(solver) bind(c, name='crosskern_hartree_destroy')
      import
      type(c_ptr), value :: solver
    end subroutine
    integer(c_int) function c_solve(solver, density, potential, result) &
      bind(c, name='crosskern_hartree_solve')
      import
      type(c_ptr), value :: solver
      type(c_array), value :: density, potential
      type(c_hartree_result), intent(inout) :: result
    end function
    integer(c_int) function c_set_cell(solver, cell) bind(c, name='crosskern_hartree_set_cell')
      import
      type(c_ptr), value :: solver
      real(c_double), intent(in) :: cell(3, 3)
    end function
    type(c_ptr) function c_fft(solver) bind(c, name='crosskern_hartree_fft')
      import
      type(c_ptr), value :: solver
    end function
  end interface

contains

  ! Sets every option except `fft`, which points to a string that the caller must keep alive.
  subroutine to_hartree_options(options, status, cell, mesh, real_kind, layout, boundary, cutoff, &
                                dipole_correction, tune, recentre)
    type(c_hartree_options), intent(out) :: options
    integer(c_int), intent(inout) :: status
    real(c_double), intent(in) :: cell(3, 3)
    integer, intent(in) :: mesh(3)
    integer, intent(in), optional :: real_kind, layout, boundary
    logical, intent(in), optional :: cutoff, dipole_correction, tune, recentre
    options%size = c_sizeof(options)
    options%cell = cell
    options%mesh = mesh
    if (any(mesh < 1)) call refuse('the mesh needs at least one point on each axis', status)
    if (present(real_kind)) then
      if (real_kind == c_float) then
        options%precision = 1
      else if (real_kind /= c_double) then
        call refuse('real_kind must be c_float or c_double', status)
      end if
    end if
    if (present(layout)) options%layout = int(layout, c_int32_t)
    if (present(boundary)) options%boundary = int(boundary, c_int32_t)
    options%cutoff = switch(cutoff)
    options%no_cutoff = switch(cutoff, .false.)
    options%dipole_correction = switch(dipole_correction)
    options%tune = switch(tune)
    options%recentre = switch(recentre)
  end subroutine

  subroutine from_hartree_result(solved, result)
    type(c_hartree_result), intent(in) :: solved
    type(crosskern_hartree_result), intent(out) :: result
    result%charge = solved%charge
    result%energy = solved%energy
    result%stress = solved%stress
    result%dipole_moment = solved%dipole_moment
    result%dipole_jump = solved%dipole_jump
    result%cutoff = solved%cutoff /= 0
    result%corner = int(solved%corner) + 1
    result%warnings = ''
    if (c_associated(solved%warnings)) result%warnings = from_c(solved%warnings)
  end subroutine

  ! cell(:, i) is the i-th cell vector, in Bohr, and mesh(i) the number of points along it.
  ! `real_kind` is the kind of the arrays: c_double by default, or c_float.
  subroutine create(self, context, cell, mesh, real_kind, layout, boundary, cutoff, &
                    dipole_correction, fft, tune, stat, recentre)
    class(crosskern_hartree), intent(inout) :: self
    type(crosskern_context), intent(in) :: context
    real(c_double), intent(in) :: cell(3, 3)
    integer, intent(in) :: mesh(3)
    integer, intent(in), optional :: real_kind, layout, boundary
    logical, intent(in), optional :: cutoff, dipole_correction, tune, recentre
    character(len=*), intent(in), optional :: fft
    integer, intent(out), optional :: stat
    type(c_hartree_options) :: options
    character(kind=c_char, len=:), allocatable, target :: path
    integer(c_int) :: status

    call self%destroy()
    status = crosskern_ok
    call to_hartree_options(options, status, cell, mesh, real_kind, layout, boundary, cutoff, &
                            dipole_correction, tune, recentre)
    if (present(fft)) then
      path = trim(fft)//c_null_char
      options%fft = c_loc(path)
    end if
    self%value_bytes = merge(4, 8, options%precision == 1)
    self%extents = mesh
    if (options%layout == crosskern_padded) self%extents(1) = 2*(self%extents(1)/2) + 2
    if (status == crosskern_ok) status = c_create(context%handle, options, self%handle)
    call conclude(status, stat)
  end subroutine

  subroutine destroy(self)
    class(crosskern_hartree), intent(inout) :: self
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  ! Changes the cell and keeps the mesh. This compiles, plans and allocates nothing, unless the
  ! box is isolated or the new shape changes the default of `cutoff`.
  subroutine set_cell(self, cell, stat)
    class(crosskern_hartree), intent(in) :: self
    real(c_double), intent(in) :: cell(3, 3)
    integer, intent(out), optional :: stat
    call conclude(c_set_cell(self%handle, cell), stat)
  end subroutine

  ! The FFT path in use: 'fused', 'fused-same' or the FFT library's name.
  function fft(self) result(text)
    class(crosskern_hartree), intent(in) :: self
    character(len=:), allocatable :: text
    text = ''
    if (c_associated(self%handle)) text = from_c(c_fft(self%handle))
  end function

  subroutine solve_views(self, density, potential, status, result, stat)
    type(crosskern_hartree), intent(in) :: self
    type(c_array), intent(in) :: density, potential
    integer(c_int), value :: status
    type(crosskern_hartree_result), intent(out), optional :: result
    integer, intent(out), optional :: stat
    type(c_hartree_result) :: solved
    solved%size = c_sizeof(solved)
    if (status == crosskern_ok) status = c_solve(self%handle, density, potential, solved)
    if (present(result)) call from_hartree_result(solved, result)
    call conclude(status, stat)
  end subroutine

  subroutine solve_arrays(self, density, potential, value_bytes, result, stat)
    type(crosskern_hartree), intent(in) :: self
    type(*), target :: density(..), potential(..)
    integer, intent(in) :: value_bytes
    type(crosskern_hartree_result), intent(out), optional :: result
    integer, intent(out), optional :: stat
    type(c_array) :: from, to
    integer(c_int) :: status
    status = crosskern_ok
    if (.not. c_associated(self%handle)) call refuse('the solver is null', status)
    if (value_bytes /= self%value_bytes) then
      call refuse('the arrays are not of the real_kind that the solver was created for', status)
    end if
    call describe('the density', density, value_bytes, self%extents, from, status)
    call describe('the potential', potential, value_bytes, self%extents, to, status)
    call solve_views(self, from, to, status, result, stat)
  end subroutine

  ! Turns a density in electrons/Bohr^3 into its potential in Ry. The two may be the same array.
  subroutine solve_double(self, density, potential, result, stat)
    class(crosskern_hartree), intent(in) :: self
    real(c_double), intent(in), target :: density(..)
    real(c_double), intent(inout), target :: potential(..)
    type(crosskern_hartree_result), intent(out), optional :: result
    integer, intent(out), optional :: stat
    call solve_arrays(self, density, potential, 8, result, stat)
  end subroutine

  subroutine solve_single(self, density, potential, result, stat)
    class(crosskern_hartree), intent(in) :: self
    real(c_float), intent(in), target :: density(..)
    real(c_float), intent(inout), target :: potential(..)
    type(crosskern_hartree_result), intent(out), optional :: result
    integer, intent(out), optional :: stat
    call solve_arrays(self, density, potential, 4, result, stat)
  end subroutine

  subroutine solve_buffers(self, density, potential, result, stat)
    class(crosskern_hartree), intent(in) :: self
    type(crosskern_buffer), intent(in) :: density, potential
    type(crosskern_hartree_result), intent(out), optional :: result
    integer, intent(out), optional :: stat
    call solve_views(self, c_array(buffer=density%handle), c_array(buffer=potential%handle), &
                     0_c_int, result, stat)
  end subroutine

end module crosskern_hartree_solver

