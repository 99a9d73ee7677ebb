! Usage: fortran-test NAME [data/brams]. The first failure ends the program.
program module_test
  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan
  use, intrinsic :: iso_c_binding
  use brams_cases, only: field, read_grid
  use brams_port, only: model_grid, model_settings
  use crosskern
  use reference_data
  implicit none
  integer, parameter :: dp = c_double
  real(dp), parameter :: pi = acos(-1.0_dp)
  real(dp), parameter :: box(3, 3) = reshape([4, 0, 0, 0, 5, 0, 0, 0, 12], [3, 3])
  real, parameter :: unwritten = -9999  ! Marks the cells that BRAMS left alone
  type(crosskern_context) :: gpu
  integer :: stat

  call gpu%create()
  select case (argument(1))
  case ('Layer')
    call layer()
  case ('Hartree')
    call hartree_on_a_skewed_cell()
    call hartree_options()
  case ('Arrays')
    call arrays()
  case ('Cases')
    call cases()
  case ('Turbulence')
    call turbulence_on_buffers_and_in_the_background()
    call mxdefm_in_place()
    call turbulence_refusals()
  case ('Threads')
    call threads()
  case ('Stops')
    call gpu%create('vulkan')
    print '(a)', 'went on'
  case default
    error stop 'there is no such test'
  end select
  call gpu%destroy()

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (.not. holds) error stop 'failed: '//what//'; last message: '//crosskern_message()
  end subroutine

  subroutine refused(words, status)
    character(len=*), intent(in) :: words
    integer, intent(in), optional :: status
    integer :: wanted
    wanted = crosskern_input_error
    if (present(status)) wanted = status
    call check(stat == wanted .and. index(crosskern_message(), words) > 0, 'refusal with '//words)
  end subroutine

  subroutine layer()
    type(crosskern_context) :: guest, unopened
    type(crosskern_buffer) :: own, lent
    type(crosskern_pinned) :: pinned(2)
    type(crosskern_phase_times) :: times
    type(crosskern_counters) :: counts
    real(dp), target :: sent(3, 4), back(12)
    real(c_float), target :: single(6)
    character(len=20) :: backend
    integer :: i

    call check(index(crosskern_version(), '.') > 1 .and. len(gpu%device_name()) > 0, 'names')
    sent = reshape([(i, i=1, 12)], shape(sent))
    call own%create(gpu, c_sizeof(sent), stat=stat)
    call check(stat == crosskern_ok, 'status')
    call pinned(1)%create(gpu, sent)
    call pinned(2)%create(gpu, single)
    call own%upload(sent)

    ! A second context plays the library, and this one the program that lends to it.
    backend = gpu%device_id()//':'
    backend(index(backend, ':'):) = ''
    call guest%create(backend, native_queue=gpu%native_queue(), timing=crosskern_timing_host)
    call check(guest%device_id() == gpu%device_id(), 'the lender''s device')
    if (backend /= 'cpu') call check(c_associated(guest%native_queue(), gpu%native_queue()), 'same')
    call lent%create(guest, c_sizeof(sent), native=own%native())
    call lent%download(back)
    call check(all(back == [sent]), 'borrowed memory')
    times = guest%phases()
    call check(times%context_ms > 0 .and. times%host_ms(crosskern_phase_read) > 0, 'read')
    call check(count(times%host_ms > 0) == 1 .and. all(times%device_ms == 0), 'no other phase')
    call check(index(guest%report(), 'read') > 0, 'report')
    call guest%reset_phases()
    call guest%set_timing(crosskern_timing_device)
    call lent%upload([(real(i, c_float), i=1, 6)])
    times = guest%phases()
    call check(times%host_ms(crosskern_phase_read) == 0, 'reset')
    call check(times%host_ms(crosskern_phase_copy) > 0, 'copy')
    call guest%finish()
    call guest%destroy()
    call lent%download(single)
    call check(all(single == [(i, i=1, 6)]), 'a buffer outlives its context')
    call lent%destroy()
    call lent%destroy()

    call own%upload([sent, sent], stat)
    call refused('does not fit')
    call own%download(back(::2), stat)
    call refused('not contiguous')
    call lent%download(back, stat)
    call refused('the buffer is null')
    call lent%create(unopened, 8_c_size_t, stat=stat)
    call refused('the context is null')
    call lent%create(gpu, -1_c_size_t, stat=stat)
    call refused('negative')
    call lent%create(gpu, huge(1_c_size_t), stat=stat)
    call refused('at most', crosskern_out_of_memory)
    call guest%create('cpu', cpu_threads=-1, stat=stat)
    call refused('negative')
    call guest%create('cpu', math=3, stat=stat)
    call refused('math')
    call guest%create('cpu', caching=4, stat=stat)
    call refused('caching')
    call pinned(1)%destroy()
    call pinned(2)%destroy()

    call own%destroy()
    counts = gpu%counters()
    call check(counts%device_allocations == 1 .and. counts%device_bytes == 512, 'pooled')
    call gpu%trim()
    counts = gpu%counters()
    call check(counts%device_bytes == 0, 'trimmed')
    call gpu%create('cpu', pooling=.false., cpu_threads=1)
    call own%create(gpu, 8_c_size_t)
    call own%destroy()
    counts = gpu%counters()
    call check(counts%device_allocations == 1 .and. counts%device_bytes == 0, 'not pooled')
  end subroutine

  ! A wave along the second reciprocal vector tells the axes apart, and the cell from its transpose.
  subroutine hartree_on_a_skewed_cell()
    integer, parameter :: mesh(3) = [5, 6, 4]
    real(dp), parameter :: cell(3, 3) = reshape([4, 3, 0, 0, 5, 0, 0, 0, 6], [3, 3])
    real(dp), parameter :: g(3) = 2*pi*[-3, 4, 0]/20, volume = 120
    real(dp), parameter :: factor = 8*pi/sum(g**2), energy = volume*factor/4
    real(dp) :: rho(0:4, -2:3, 4), v(5, 6, 4), padded(6, 6, 4), stress(3, 3)
    real(c_float) :: single(120)
    type(crosskern_hartree) :: solver
    type(crosskern_hartree_result) :: result
    type(crosskern_buffer) :: buffer
    integer :: i

    do i = -2, 3
      rho(:, i, :) = cos(2*pi*i/6)
    end do
    stress = 2*spread(g, 1, 3)*spread(g, 2, 3)/sum(g**2)
    do i = 1, 3
      stress(i, i) = stress(i, i) + 1
    end do
    stress = stress*energy/volume

    call solver%create(gpu, box, mesh)
    call solver%set_cell(cell)
    call solver%set_cell(0*cell, stat)
    call refused('cell')
    call solver%solve(rho + 0.5_dp, v, result)
    call check(all(abs(v - factor*rho) < 1e-12_dp*factor), 'potential')
    call check(abs(result%energy/energy - 1) < 1e-12_dp, 'energy')
    call check(abs(result%charge/volume - 0.5_dp) < 1e-12_dp, 'charge')
    call check(all(abs(result%stress - stress) < 1e-12_dp*maxval(stress)), 'stress')
    call check(len(result%warnings) == 0 .and. ieee_is_nan(result%dipole_moment), 'nothing else')

    call solver%create(gpu, cell, mesh, layout=crosskern_padded)
    padded = 0
    padded(:5, :, :) = rho
    call buffer%create(gpu, c_sizeof(padded))
    call buffer%upload(padded)
    call solver%solve(padded, padded)
    call check(all(abs(padded(:5, :, :) - factor*rho) < 1e-12_dp*factor), 'padded')
    padded = 0
    call solver%solve(buffer, buffer)
    call buffer%download(padded)
    call check(all(abs(padded(:5, :, :) - factor*rho) < 1e-12_dp*factor), 'on the device')
    call buffer%destroy()

    call solver%create(gpu, cell, mesh, real_kind=kind(single))
    call gpu%destroy()
    single = real([rho], c_float)
    call solver%solve(single, single)
    call check(all(abs(single - factor*[rho]) < 1e-5_dp*factor), 'single precision')
    call solver%solve(rho, v, stat=stat)
    call refused('real_kind')
    call solver%destroy()
    call solver%solve(rho, v, result, stat)
    call refused('the solver is null')
  end subroutine

  subroutine hartree_options()
    type(crosskern_hartree) :: solver
    type(crosskern_hartree_result) :: result
    real(dp) :: rho(4, 4, 12), v(4, 4, 12)
    character(len=12) :: library = 'fftw'

    call gpu%create('cpu')
    rho = 1
    rho(::2, :, :) = -1  ! On the cutoff sphere
    call solver%create(gpu, box, shape(rho), cutoff=.true., fft=library, tune=.false.)
    call solver%solve(rho, v)
    call check(all(abs(v) < 1e-12_dp) .and. solver%fft() == 'fftw', 'cutoff')
    call solver%create(gpu, box, shape(rho), cutoff=.false.)
    call solver%solve(rho, v)
    call check(all(abs(v - 8/pi*rho) < 1e-12_dp), 'no cutoff')
    call solver%create(gpu, box, [4, 4, 1])
    call solver%solve(rho(:, :, 1:1), v(:, :, 1:1), result)
    call check(all(abs(v - 8/pi*rho) < 1e-12_dp) .and. .not. result%cutoff, 'an uneven mesh')
    call solver%create(gpu, box, [4, 4, 1], cutoff=.true.)
    call solver%solve(rho(:, :, 1:1), v(:, :, 1:1), result)
    call check(result%cutoff .and. abs(result%energy) < 1e-12_dp, 'a stated cutoff')

    v = 0
    v(2:3, 2:3, [11, 12, 1, 2]) = 1
    call solver%create(gpu, box, shape(v), boundary=crosskern_isolated, recentre=.true.)
    call solver%solve(v, v, result)
    call check(all(result%corner == [1, 1, 7]), 'recentring')

    call solver%create(gpu, box, shape(rho), boundary=crosskern_slab)
    call solver%solve(rho, v, result)
    call check(all(ieee_is_nan(result%stress)) .and. len(result%warnings) > 0, 'slab')

    rho = 0
    rho(:, :, 6) = -1
    rho(:, :, 7) = 1
    call solver%create(gpu, box, shape(rho), dipole_correction=.true.)
    call solver%solve(rho, v, result)
    call check(abs(result%dipole_moment - 20) < 1e-12_dp, 'dipole')
    call check(abs(result%dipole_jump - 0.5_dp) > 0.4_dp, 'jump')

    call solver%create(gpu, box, [4, -4, 4], stat=stat)
    call refused('mesh')
    call solver%create(gpu, box, [4, 4, 4], real_kind=3, stat=stat)
    call refused('real_kind')
    call solver%create(gpu, box, [4, 4, 4], boundary=3, stat=stat)
    call refused('boundary')
  end subroutine

  subroutine arrays()
    type(crosskern_hartree) :: solver
    real(dp), target :: rho(4, 3, 2, 2), wide(8, 3, 2), wanted(4, 3, 2)
    real(dp), pointer :: view(:, :, :)
    real(dp) :: turned(2, 3, 4), flat(12, 2), long(25), none(0)
    integer :: i

    rho = reshape([(modulo(i*i, 7), i=1, 48)], shape(rho))
    call solver%create(gpu, box, [4, 3, 2], cutoff=.false.)
    call solver%solve(rho(:, :, :, 2), wanted)
    call check(any(wanted /= 0), 'a potential')
    call solver%solve(rho(:, :, :, 2), flat)
    call check(all([flat] == [wanted]), 'another rank')
    wide(::2, :, :) = rho(:, :, :, 2)
    call solver%solve((wide(::2, :, :)), long(2:))
    call check(all(long(2:) == [wanted]), 'a copy of a section')

    view => wide(::2, :, :)
    call solver%solve(view, wanted, stat=stat)
    call refused('the density is not contiguous')
    call solver%solve(wanted, wide(:4, :, :), stat=stat)
    call refused('the potential is not contiguous')
    call solver%solve(wanted(:, :, 2:1:-1), flat, stat=stat)
    call refused('not contiguous')
    call solver%solve(wanted, turned, stat=stat)
    call refused('the potential has the shape (2, 3, 4), and must have (4, 3, 2)')
    call solver%solve(long, wanted, stat=stat)
    call refused('the density has the shape (25)')
    call solver%solve(none, wanted, stat=stat)
    call refused('the density has the shape (0)')
    call solver%solve(1.0_dp, wanted, stat=stat)
    call refused('the density has the shape ()')
    call solver%solve(long(:24), long(2:), stat=stat)
    call refused('overlap')
    call solver%destroy()
  end subroutine

  ! The port's settings, for the routines as the reference cases ran them.
  type(crosskern_mixing_settings) function case_settings()
    case_settings = model_settings()
    case_settings%boundaries = .false.
    case_settings%use_fill = .false.
  end function

  ! With the bounds of data/README.md. A field is `chained` if it comes from our own deformation and
  ! buoyancy. Cells that BRAMS left alone must hold `unwritten`.
  subroutine compare(name, found, chained)
    character(len=*), intent(in) :: name
    real, intent(in) :: found(:, :, :)
    logical, intent(in) :: chained
    real, allocatable :: wanted(:, :, :), bound(:, :, :)
    real :: largest

    allocate (wanted, source=field('out_'//name))
    largest = maxval(abs(wanted), wanted > unwritten)
    allocate (bound, source=1e-5*abs(wanted) + 1e-6*largest)
    if (chained) bound = 1e-3*largest
    if (name == 'n2') bound = 2e-7
    where (wanted == unwritten) bound = 0
    call check(largest > 0 .and. all(abs(found - wanted) <= bound), name//' as in BRAMS')
  end subroutine

  subroutine cases()
    call gpu%create('cpu')  ! The binding is the same on every device, and this one is quickest.
    call run_cases(crosskern_strain, 'strain_', [character(len=12) :: 'idiffk2', 'idiffk3'])
    call run_cases(crosskern_bruvais, 'bruvais_', [character(len=12) :: 'simple', 'level0', &
                   'level1', 'level2', 'level3_warm', 'level3_ice'])
    call run_cases(crosskern_mxdefm, 'mxdefm_idiffk', [character(len=12) :: '1', '2', '2_lpw', &
                   '3', '7'])
    call run_cases(crosskern_mxdefm_tracer, 'mxdefm_', ['tracer'])
    call run_cases(crosskern_tkemy, 'tkemy', [character(len=12) :: '', '_lpw', '_nstbot0'])
    call run_cases(crosskern_klbnd, 'klbnd', [character(len=12) :: '', '_partial'])
    call run_cases(crosskern_step, 'chain_idiffk', ['1', '2', '3'])
  end subroutine

  subroutine run_cases(routine, stem, endings)
    integer, intent(in) :: routine
    character(len=*), intent(in) :: stem, endings(:)
    integer :: i
    do i = 1, size(endings)
      call read_grid(1, argument(2)//'/'//stem//trim(endings(i)))
      call run_case(routine, after(file_text(argument(2)//'/'//stem//trim(endings(i))// &
                                             '/params.json'), 'outputs'))
    end do
  end subroutine

  subroutine run_case(routine, outputs)
    integer, intent(in) :: routine
    character(len=*), intent(in) :: outputs
    character(len=8), parameter :: names(11) = [character(len=8) :: 'def_h', 'def_v', 'n2', &
      'km_h', 'k_tracer', 'km_v', 'kh_v', 'ke_v', 'tket', 'ri', 'k']
    type :: slot
      real, allocatable :: values(:, :, :)
    end type
    type(slot) :: out(11)
    type(crosskern_turbulence) :: plan
    logical :: written(11)
    integer :: i

    do i = 1, 11
      written(i) = index(outputs, '"'//trim(names(i))//'"') > 0
      if (written(i) .or. i <= 3) out(i)%values = field('in_'//trim(names(i)))
      if (written(i) .and. all(i /= [9, 11])) out(i)%values = unwritten
    end do
    if (written(5)) call move_alloc(out(5)%values, out(4)%values)
    call plan%create(gpu, routine, model_grid(), case_settings(), field('in_dn0'), field('in_pi0'))
    call plan%run(u=field('in_u'), v=field('in_v'), w=field('in_w'), &
                  potential_temperature=field('in_theta'), vapour=field('in_rv'), &
                  total_water=field('in_rtp'), cloud_water=field('in_rcp'), &
                  exner_perturbation=field('in_pp'), tke=field('in_tke'), &
                  density=field('in_dn0'), base_exner=field('in_pi0'), &
                  horizontal_deformation=out(1)%values, vertical_deformation=out(2)%values, &
                  buoyancy=out(3)%values, horizontal_momentum=out(4)%values, &
                  vertical_momentum=out(6)%values, vertical_scalar=out(7)%values, &
                  vertical_tke=out(8)%values, tke_tendency=out(9)%values, &
                  richardson=out(10)%values, coefficient=out(11)%values)
    call plan%destroy()
    if (written(5)) call move_alloc(out(4)%values, out(5)%values)
    call check(any(written), 'an output')
    do i = 1, 11
      if (.not. written(i)) cycle
      call compare(trim(names(i)), out(i)%values, chained=routine == crosskern_step .and. i > 3)
    end do
  end subroutine

  subroutine turbulence_on_buffers_and_in_the_background()
    type(crosskern_turbulence) :: step, klbnd
    type(crosskern_device_fields) :: device
    type(crosskern_mixing_settings) :: settings
    real, allocatable, asynchronous :: up(:, :, :), vp(:), theta(:, :, :), rv(:, :, :), hkm(:, :, :)
    real, allocatable :: vkm(:, :, :), bounded(:, :, :)
    real, pointer :: unused(:, :, :) => null()

    call read_grid(1, argument(2)//'/chain_idiffk2')
    up = field('in_u')
    vp = [field('in_v'), 1.0, 2.0]  ! Longer than the grid, as BRAMS' work arrays are
    theta = field('in_theta')
    rv = field('in_rv')
    allocate (hkm, vkm, bounded, source=up)
    call device%density%create(gpu, 4*size(up, kind=c_size_t))
    call device%density%upload(field('in_dn0'))
    call device%vertical_momentum%create(gpu, 4*size(up, kind=c_size_t))

    settings = case_settings()
    settings%use_fill = .true.
    settings%fill = unwritten
    settings%slab_rows = 3
    call step%create(gpu, crosskern_step, model_grid(), settings, on_device=device)
    call step%run(u=up, v=vp, w=unused, potential_temperature=theta, vapour=rv, &
                  horizontal_momentum=hkm, on_device=device, background=.true.)
    call step%wait()
    call device%vertical_momentum%download(vkm)
    call compare('km_h', hkm, chained=.true.)
    call compare('km_v', vkm, chained=.true.)

    settings%boundaries = .true.
    settings%edges = crosskern_west + crosskern_north
    call step%create(gpu, crosskern_step, model_grid(), settings, on_device=device)
    call step%run(u=up, v=vp, potential_temperature=theta, vapour=rv, horizontal_momentum=bounded)
    call check(any(hkm /= bounded), 'boundaries')
    call klbnd%create(gpu, crosskern_klbnd, model_grid(), settings)
    call klbnd%run(coefficient=hkm, on_device=device)
    call check(all(hkm == bounded), 'KLBND alone')

    call klbnd%run(coefficient=hkm, density=up, on_device=device, stat=stat)
    call refused('density is given as both')
    call klbnd%run(coefficient=hkm, on_device=device, background=.true., stat=stat)
    call refused('whole step', crosskern_unsupported)
    call device%density%destroy()
    call device%vertical_momentum%destroy()
    call step%destroy()
    call klbnd%destroy()
  end subroutine

  ! As in BRAMS, the scalars' coefficient replaces the deformation.
  subroutine mxdefm_in_place()
    type(crosskern_turbulence) :: plan
    real, allocatable, target, dimension(:, :, :) :: vt3dh, vt3dk, scr1, scr2

    call read_grid(1, argument(2)//'/chain_idiffk2')
    vt3dh = field('out_def_h')
    allocate (vt3dk, scr1, scr2, source=vt3dh)
    call plan%create(gpu, crosskern_mxdefm, model_grid(), case_settings())
    call plan%run(horizontal_deformation=vt3dh, vertical_deformation=field('out_def_v'), &
                  buoyancy=field('out_n2'), density=field('in_dn0'), horizontal_momentum=scr2, &
                  vertical_momentum=scr1, vertical_scalar=vt3dh, richardson=vt3dk)
    call compare('km_h', scr2, chained=.false.)
    call compare('kh_v', vt3dh, chained=.false.)
    call plan%destroy()
  end subroutine

  subroutine turbulence_refusals()
    type(crosskern_turbulence) :: plan
    type(crosskern_turbulence_grid) :: grid
    real :: ones(4, 3, 5), out(4, 3, 5), turned(5, 3, 4), short(59)

    ones = 1
    out = 7
    turned = 0
    grid = crosskern_turbulence_grid(nz=4, nx=3, ny=5)
    call plan%create(gpu, crosskern_mxdefm, grid, stat=stat)
    call refused('inverse_spacing_x')
    call plan%run(density=ones, stat=stat)
    call refused('the routine is null')
    grid%inverse_spacing_x = transpose(ones(1, :, :))
    call plan%create(gpu, crosskern_mxdefm, grid, stat=stat)
    call refused('inverse_spacing_x has the shape (5, 3), and must have (3, 5)')
    grid%inverse_spacing_x = ones(1, :, :)
    grid%face_heights = [1, 2, 3]
    call plan%create(gpu, crosskern_mxdefm, grid, stat=stat)
    call refused('face_heights has the shape (3)')
    grid%face_heights = [1, 2, 3, 4, 5]
    call plan%create(gpu, crosskern_mxdefm, crosskern_turbulence_grid(4, -3, 5), stat=stat)
    call refused('negative')
    call plan%create(gpu, crosskern_mxdefm, grid, crosskern_mixing_settings(slab_rows=-1), &
                     stat=stat)
    call refused('negative')

    call plan%create(gpu, crosskern_mxdefm, grid, crosskern_mixing_settings(scan_inputs=.true.))
    call plan%run(horizontal_deformation=ones, horizontal_momentum=out, stat=stat)
    call refused('density has 0 values')
    call plan%run(horizontal_deformation=ones, density=turned, horizontal_momentum=out, stat=stat)
    call refused('density has the shape (5, 3, 4)')
    call plan%run(horizontal_deformation=ones, density=short, horizontal_momentum=out, stat=stat)
    call refused('density has the shape (59)')
    call plan%run(horizontal_deformation=ones, density=ones/(out - 7), horizontal_momentum=out, &
                  stat=stat)
    call refused('density is not finite')
    call check(all(out == 7), 'nothing written')

    ! With the defaults, 0.2^2 is below the floor of 0.075.
    call plan%run(horizontal_deformation=ones, density=ones, horizontal_momentum=out)
    call check(count(out /= 7) == 6 .and. all(abs(out(2:3, 2, 2:4) - 0.075) < 1e-7), 'defaults')
    call with_assumed_sizes(plan, ones, turned)
    call check(all(pack([turned], [out /= 7]) == out(2, 2, 2)), 'assumed sizes')
    call plan%destroy()
  end subroutine

  subroutine with_assumed_sizes(plan, ones, out)
    type(crosskern_turbulence), intent(in) :: plan
    real, intent(in) :: ones(4, 3, *)
    real, intent(inout) :: out(*)
    call plan%run(horizontal_deformation=ones, density=ones, horizontal_momentum=out)
  end subroutine

  subroutine threads()
    logical :: own(400)
    integer :: i
    !$omp parallel do num_threads(4) schedule(static, 1)
    do i = 1, size(own)
      own(i) = sees_its_message(i)
    end do
    call check(all(own), 'a message for each thread')
  end subroutine

  logical function sees_its_message(length)
    integer, intent(in) :: length
    type(crosskern_context) :: context
    integer :: status
    call context%create('<'//repeat('x', length)//'>', stat=status)
    sees_its_message = status == crosskern_input_error .and. &
                       index(crosskern_message(), '<'//repeat('x', length)//'>') > 0
  end function

end program module_test
