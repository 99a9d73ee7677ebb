! The routines for BRAMS' mixing coefficients, which take about a sixth of the time of its
! `diffuse`. docs/fortran.md gives the names in BRAMS.
module crosskern_turbulence_routines
  use, intrinsic :: iso_c_binding
  use crosskern_edge
  use crosskern_layer
  implicit none
  private

  ! The values of `routine` in `create`: the whole step, or one of its routines.
  integer, parameter, public :: crosskern_step = 1, crosskern_strain = 2, crosskern_bruvais = 3, &
    crosskern_mxdefm = 4, crosskern_mxdefm_tracer = 5, crosskern_mxdefm_tracer_monotonic = 6, &
    crosskern_tkemy = 7, crosskern_klbnd = 8, crosskern_step_tracer = 9, &
    crosskern_step_tracer_monotonic = 10

  ! The values of `closure` (idiffk) and `buoyancy` (ihorgrad), and the bits of `edges` (ibcon).
  integer, parameter, public :: crosskern_mellor_yamada = 1, crosskern_anisotropic = 2, &
    crosskern_isotropic = 3, crosskern_nakanishi_niino = 7
  integer, parameter, public :: crosskern_simple_buoyancy = 1, crosskern_moist_buoyancy = 2
  integer, parameter, public :: crosskern_west = 1, crosskern_east = 2, crosskern_south = 4, &
    crosskern_north = 8

  ! The grid's sizes, active columns and metrics, which only `create` reads. Arrays that a routine
  ! does not use may stay unallocated.
  type, public :: crosskern_turbulence_grid
    integer :: nz = 0, nx = 0, ny = 0
    integer :: first_x = 0, last_x = 0, first_y = 0, last_y = 0  ! By default all but the outer ring
    real(c_float), allocatable, dimension(:) :: centre_heights, face_heights, inverse_thickness, &
      inverse_spacing_z, centre_tilt, face_tilt
    integer(c_int32_t), allocatable :: lowest_level(:, :)
    real(c_float), allocatable, dimension(:, :) :: floor_factor, jacobian, jacobian_u, &
      jacobian_v, jacobian_m, inverse_spacing_x, inverse_spacing_x_u, inverse_spacing_x_m, &
      inverse_spacing_y, inverse_spacing_y_v, inverse_spacing_y_m, slope_x, slope_x_u, &
      slope_x_m, slope_y, slope_y_v, slope_y_m
  end type

  type, public :: crosskern_mixing_settings
    integer :: closure = crosskern_mellor_yamada
    real(c_float) :: horizontal_constant = 0.2_c_float, vertical_constant = 0.2_c_float
    real(c_float) :: scalar_ratio = 3, floor_strength = 1
    integer :: buoyancy = crosskern_simple_buoyancy, moisture_level = 3
    logical :: ice = .false., grounded = .true.
    integer :: edges = 15            ! The sides on the whole domain's edge, for KLBND
    logical :: boundaries = .false.  ! Whether a step ends with KLBND
    logical :: scan_inputs = .false. ! Whether each run first refuses inputs that are not finite
    logical :: use_fill = .false.    ! Whether output cells that are not computed get `fill`
    real(c_float) :: fill = 0
    integer :: slab_rows = 0               ! Rows of a host array copied at a time; 0 is automatic
    integer(c_size_t) :: device_bytes = 0  ! The limit on device memory; 0 is three quarters of it
  end type

  ! The fields that are on the device. The caller creates and destroys the buffers that it uses.
  type, public :: crosskern_device_fields
    type(crosskern_buffer) :: u, v, w, potential_temperature, vapour, total_water, cloud_water, &
      exner_perturbation, tke, density, base_exner, horizontal_deformation, &
      vertical_deformation, buoyancy, horizontal_momentum, vertical_momentum, vertical_scalar, &
      vertical_tke, tke_tendency, richardson, coefficient, horizontal_tracer
  end type

  ! The turbulence step, or one of its routines, on one grid.
  type, public :: crosskern_turbulence
    type(c_ptr) :: handle = c_null_ptr
    integer(c_size_t), private :: extents(3) = 0
  contains
    procedure :: create, destroy, run, wait
  end type

  type, bind(c) :: c_grid
    integer(c_size_t) :: size, nz, nx, ny, first_x, last_x, first_y, last_y
    type(c_ptr) :: centre_heights, face_heights, inverse_thickness, inverse_spacing_z, &
      centre_tilt, face_tilt, lowest_level, floor_factor, jacobian, jacobian_u, jacobian_v, &
      jacobian_m, inverse_spacing_x, inverse_spacing_x_u, inverse_spacing_x_m, &
      inverse_spacing_y, inverse_spacing_y_v, inverse_spacing_y_m, slope_x, slope_x_u, &
      slope_x_m, slope_y, slope_y_v, slope_y_m
  end type

  type, bind(c) :: c_settings
    integer(c_size_t) :: size
    integer(c_int32_t) :: closure, buoyancy, moisture_level, ice, grounded, edges
    real(c_float) :: horizontal_constant, vertical_constant, scalar_ratio, floor_strength
    integer(c_int32_t) :: boundaries, scan_inputs, use_fill
    real(c_float) :: fill
    integer(c_size_t) :: slab_rows, device_bytes
  end type

  type, bind(c) :: c_fields
    integer(c_size_t) :: size = 0
    type(c_array) :: u, v, w, potential_temperature, vapour, total_water, cloud_water, &
      exner_perturbation, tke, density, base_exner, horizontal_deformation, &
      vertical_deformation, buoyancy, horizontal_momentum, vertical_momentum, vertical_scalar, &
      vertical_tke, tke_tendency, richardson, coefficient, horizontal_tracer
  end type

  interface
    integer(c_int) function c_create(context, routine, grid, settings, base, turbulence) &
      bind(c, name='crosskern_turbulence_create')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: routine
      type(c_grid), intent(in) :: grid
      type(c_settings), intent(in) :: settings
      type(c_fields), intent(in) :: base
      type(c_ptr), intent(out) :: turbulence
    end function
    subroutine c_destroy(turbulence) bind(c, name='crosskern_turbulence_destroy')
      import
      type(c_ptr), value :: turbulence
    end subroutine
    ! `fields` has no intent, so that a compiler cannot assume that its arrays stay unchanged.
    integer(c_int) function c_run(turbulence, fields) bind(c, name='crosskern_turbulence_run')
      import
      type(c_ptr), value :: turbulence
      type(c_fields) :: fields
    end function
    integer(c_int) function c_start(turbulence, fields) bind(c, name='crosskern_turbulence_start')
      import
      type(c_ptr), value :: turbulence
      type(c_fields) :: fields
    end function
    integer(c_int) function c_wait(turbulence) bind(c, name='crosskern_turbulence_wait')
      import
      type(c_ptr), value :: turbulence
    end function
  end interface

contains

  subroutine to_grid(from, to, status)
    type(crosskern_turbulence_grid), intent(in), target :: from
    type(c_grid), intent(out) :: to
    integer(c_int), intent(inout) :: status
    to%size = c_sizeof(to)
    to%nz = from%nz
    to%nx = from%nx
    to%ny = from%ny
    to%first_x = from%first_x
    to%last_x = from%last_x
    to%first_y = from%first_y
    to%last_y = from%last_y
    if (min(to%nz, to%nx, to%ny, to%first_x, to%last_x, to%first_y, to%last_y) < 0) then
      call refuse('the sizes and the active columns of the grid must not be negative', status)
    end if
    call levels('centre_heights', from%centre_heights, to%centre_heights)
    call levels('face_heights', from%face_heights, to%face_heights)
    call levels('inverse_thickness', from%inverse_thickness, to%inverse_thickness)
    call levels('inverse_spacing_z', from%inverse_spacing_z, to%inverse_spacing_z)
    call levels('centre_tilt', from%centre_tilt, to%centre_tilt)
    call levels('face_tilt', from%face_tilt, to%face_tilt)
    to%lowest_level = c_null_ptr
    if (allocated(from%lowest_level)) then
      call locate('lowest_level', from%lowest_level, [to%nx, to%ny], to%lowest_level)
    end if
    call map('floor_factor', from%floor_factor, to%floor_factor)
    call map('jacobian', from%jacobian, to%jacobian)
    call map('jacobian_u', from%jacobian_u, to%jacobian_u)
    call map('jacobian_v', from%jacobian_v, to%jacobian_v)
    call map('jacobian_m', from%jacobian_m, to%jacobian_m)
    call map('inverse_spacing_x', from%inverse_spacing_x, to%inverse_spacing_x)
    call map('inverse_spacing_x_u', from%inverse_spacing_x_u, to%inverse_spacing_x_u)
    call map('inverse_spacing_x_m', from%inverse_spacing_x_m, to%inverse_spacing_x_m)
    call map('inverse_spacing_y', from%inverse_spacing_y, to%inverse_spacing_y)
    call map('inverse_spacing_y_v', from%inverse_spacing_y_v, to%inverse_spacing_y_v)
    call map('inverse_spacing_y_m', from%inverse_spacing_y_m, to%inverse_spacing_y_m)
    call map('slope_x', from%slope_x, to%slope_x)
    call map('slope_x_u', from%slope_x_u, to%slope_x_u)
    call map('slope_x_m', from%slope_x_m, to%slope_x_m)
    call map('slope_y', from%slope_y, to%slope_y)
    call map('slope_y_v', from%slope_y_v, to%slope_y_v)
    call map('slope_y_m', from%slope_y_m, to%slope_y_m)

  contains

    subroutine levels(name, array, address)
      character(len=*), intent(in) :: name
      real(c_float), intent(in), allocatable, target :: array(:)
      type(c_ptr), intent(out) :: address
      address = c_null_ptr
      if (allocated(array)) call locate(name, array, [to%nz], address)
    end subroutine

    subroutine map(name, array, address)
      character(len=*), intent(in) :: name
      real(c_float), intent(in), allocatable, target :: array(:, :)
      type(c_ptr), intent(out) :: address
      address = c_null_ptr
      if (allocated(array)) call locate(name, array, [to%nx, to%ny], address)
    end subroutine

    subroutine locate(name, array, wanted, address)
      character(len=*), intent(in) :: name
      type(*), intent(in), target :: array(..)
      integer(c_size_t), intent(in) :: wanted(:)
      type(c_ptr), intent(out) :: address
      type(c_array) :: view
      call describe(name, array, 4, wanted, view, status, may_be_longer=.true.)
      address = view%host
    end subroutine

  end subroutine

  subroutine to_settings(from, to, status)
    type(crosskern_mixing_settings), intent(in) :: from
    type(c_settings), intent(out) :: to
    integer(c_int), intent(inout) :: status
    to%size = c_sizeof(to)
    to%closure = int(from%closure, c_int32_t)
    to%buoyancy = int(from%buoyancy, c_int32_t)
    to%moisture_level = int(from%moisture_level, c_int32_t)
    to%edges = int(from%edges, c_int32_t)
    to%ice = switch(from%ice)
    to%grounded = switch(from%grounded)
    to%boundaries = switch(from%boundaries)
    to%scan_inputs = switch(from%scan_inputs)
    to%use_fill = switch(from%use_fill)
    to%horizontal_constant = from%horizontal_constant
    to%vertical_constant = from%vertical_constant
    to%scalar_ratio = from%scalar_ratio
    to%floor_strength = from%floor_strength
    to%fill = from%fill
    to%slab_rows = from%slab_rows
    to%device_bytes = from%device_bytes
    if (min(to%slab_rows, to%device_bytes) < 0) then
      call refuse('slab_rows and device_bytes must not be negative', status)
    end if
  end subroutine

  ! Views a field that is given as an array, as a buffer or not at all.
  subroutine view_field(self, name, array, buffer, view, status)
    type(crosskern_turbulence), intent(in) :: self
    character(len=*), intent(in) :: name
    real(c_float), optional, target :: array(..)
    type(crosskern_buffer), intent(in) :: buffer
    type(c_array), intent(out) :: view
    integer(c_int), intent(inout) :: status
    if (present(array)) call describe(name, array, 4, self%extents, view, status, .true.)
    view%buffer = buffer%handle
  end subroutine

  ! A step copies `density` and `base_exner` now. The other routines take them in each run.
  subroutine create(self, context, routine, grid, settings, density, base_exner, on_device, stat)
    class(crosskern_turbulence), intent(inout) :: self
    type(crosskern_context), intent(in) :: context
    integer, intent(in) :: routine
    type(crosskern_turbulence_grid), intent(in), target :: grid
    type(crosskern_mixing_settings), intent(in), optional :: settings
    real(c_float), intent(in), optional, target, dimension(..) :: density, base_exner
    type(crosskern_device_fields), intent(in), optional :: on_device
    integer, intent(out), optional :: stat
    type(crosskern_mixing_settings) :: chosen
    type(crosskern_device_fields) :: buffers
    type(c_grid) :: cells
    type(c_settings) :: mixing
    type(c_fields) :: base
    integer(c_int) :: status

    call self%destroy()
    if (present(settings)) chosen = settings
    if (present(on_device)) buffers = on_device
    self%extents = [grid%nz, grid%nx, grid%ny]
    status = crosskern_ok
    call to_grid(grid, cells, status)
    call to_settings(chosen, mixing, status)
    base%size = c_sizeof(base)
    call view_field(self, 'density', density, buffers%density, base%density, status)
    call view_field(self, 'base_exner', base_exner, buffers%base_exner, base%base_exner, status)
    if (status == crosskern_ok) then
      status = c_create(context%handle, int(routine, c_int32_t), cells, mixing, base, self%handle)
    end if
    call conclude(status, stat)
  end subroutine

  subroutine destroy(self)
    class(crosskern_turbulence), intent(inout) :: self
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  ! Runs the routine. Pass the fields by keyword. With `background`, a step returns at once; leave
  ! the context and the arrays alone until `wait` returns.
  subroutine run(self, u, v, w, potential_temperature, vapour, total_water, cloud_water, &
    exner_perturbation, tke, density, base_exner, horizontal_deformation, vertical_deformation, &
    buoyancy, horizontal_momentum, vertical_momentum, vertical_scalar, vertical_tke, &
    tke_tendency, richardson, coefficient, on_device, background, stat, horizontal_tracer)
    class(crosskern_turbulence), intent(in) :: self
    real(c_float), intent(in), optional, target, dimension(..) :: u, v, w, &
      potential_temperature, vapour, total_water, cloud_water, exner_perturbation, tke, density, &
      base_exner
    ! These have no intent, since some routines write them and others only read them.
    real(c_float), optional, target, dimension(..) :: horizontal_deformation, &
      vertical_deformation, buoyancy
    real(c_float), intent(inout), optional, target, dimension(..) :: &
      horizontal_momentum, vertical_momentum, vertical_scalar, vertical_tke, tke_tendency, &
      richardson, coefficient, horizontal_tracer
    type(crosskern_device_fields), intent(in), optional :: on_device
    logical, intent(in), optional :: background
    integer, intent(out), optional :: stat
    type(crosskern_device_fields) :: buffers
    type(c_fields) :: fields
    integer(c_int) :: status

    status = crosskern_ok
    if (.not. c_associated(self%handle)) call refuse('the routine is null', status)
    if (present(on_device)) buffers = on_device
    fields%size = c_sizeof(fields)
    call view_field(self, 'u', u, buffers%u, fields%u, status)
    call view_field(self, 'v', v, buffers%v, fields%v, status)
    call view_field(self, 'w', w, buffers%w, fields%w, status)
    call view_field(self, 'potential_temperature', potential_temperature, &
                    buffers%potential_temperature, fields%potential_temperature, status)
    call view_field(self, 'vapour', vapour, buffers%vapour, fields%vapour, status)
    call view_field(self, 'total_water', total_water, buffers%total_water, fields%total_water, &
                    status)
    call view_field(self, 'cloud_water', cloud_water, buffers%cloud_water, fields%cloud_water, &
                    status)
    call view_field(self, 'exner_perturbation', exner_perturbation, buffers%exner_perturbation, &
                    fields%exner_perturbation, status)
    call view_field(self, 'tke', tke, buffers%tke, fields%tke, status)
    call view_field(self, 'density', density, buffers%density, fields%density, status)
    call view_field(self, 'base_exner', base_exner, buffers%base_exner, fields%base_exner, status)
    call view_field(self, 'horizontal_deformation', horizontal_deformation, &
                    buffers%horizontal_deformation, fields%horizontal_deformation, status)
    call view_field(self, 'vertical_deformation', vertical_deformation, &
                    buffers%vertical_deformation, fields%vertical_deformation, status)
    call view_field(self, 'buoyancy', buoyancy, buffers%buoyancy, fields%buoyancy, status)
    call view_field(self, 'horizontal_momentum', horizontal_momentum, &
                    buffers%horizontal_momentum, fields%horizontal_momentum, status)
    call view_field(self, 'vertical_momentum', vertical_momentum, buffers%vertical_momentum, &
                    fields%vertical_momentum, status)
    call view_field(self, 'vertical_scalar', vertical_scalar, buffers%vertical_scalar, &
                    fields%vertical_scalar, status)
    call view_field(self, 'vertical_tke', vertical_tke, buffers%vertical_tke, &
                    fields%vertical_tke, status)
    call view_field(self, 'tke_tendency', tke_tendency, buffers%tke_tendency, &
                    fields%tke_tendency, status)
    call view_field(self, 'richardson', richardson, buffers%richardson, fields%richardson, status)
    call view_field(self, 'coefficient', coefficient, buffers%coefficient, fields%coefficient, &
                    status)
    call view_field(self, 'horizontal_tracer', horizontal_tracer, buffers%horizontal_tracer, &
                    fields%horizontal_tracer, status)
    if (status == crosskern_ok) then
      if (switch(background) == 1) then
        status = c_start(self%handle, fields)
      else
        status = c_run(self%handle, fields)
      end if
    end if
    call conclude(status, stat)
  end subroutine

  subroutine wait(self, stat)
    class(crosskern_turbulence), intent(in) :: self
    integer, intent(out), optional :: stat
    call conclude(c_wait(self%handle), stat)
  end subroutine

end module crosskern_turbulence_routines

