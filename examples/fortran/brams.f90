! Runs a stand-in for BRAMS with brams_port.f90 and without, and compares the two runs.
! Usage: example-fortran-brams data/brams/chain_idiffkN...
! Each case is one of the nested grids. CROSSKERN_DEVICE picks the device.
program brams
  use brams_cases, only: newgrid, read_grid
  use brams_model, only: diffuse, start_model, tracer_tendency
  use brams_port, only: gpu, port_covers_grid, port_end
  use crosskern, only: crosskern_counters
  use mem_chem1, only: chemistry
  use mem_grid, only: if_adap, jdim, ngrid, ngrids
  use mem_tend, only: tend
  use mem_turb, only: akmin, idiffk, turb_g
  use mem_turb_scalar, only: turb_s
  use monotonic_adv, only: advmnt
  use reference_data, only: argument
  implicit none
  integer, parameter :: time_steps = 3
  character(len=*), parameter :: names(*) = [character(len=6) :: &
    'ut', 'vt', 'wt', 'tht', 'tket', 'tracer', 'hkm', 'vkm', 'vkh', 'hksc']
  type :: outcome
    real, allocatable :: values(:, :)  ! A column for each name
  end type
  integer :: grid

  if (command_argument_count() < 1) error stop 'usage: example-fortran-brams data/brams/CHAIN...'
  do grid = 1, command_argument_count()
    call read_grid(grid, argument(grid))
    call check_coverage()
  end do

  call compare_runs('without chemistry')
  chemistry = 0
  call compare_runs('with chemistry')
  advmnt = 1
  call compare_runs('with chemistry and monotonic advection')

contains

  ! The port must take the case's grid, and leave to the model what the step cannot compute.
  subroutine check_coverage()
    logical :: covered(5)
    integer :: closure
    real :: strength
    closure = idiffk(ngrid)
    strength = akmin(ngrid)
    covered(1) = port_covers_grid()
    if_adap = 1
    covered(2) = port_covers_grid()
    if_adap = 0
    jdim = 0
    covered(3) = port_covers_grid()
    jdim = 1
    idiffk(ngrid) = 7
    covered(4) = port_covers_grid()
    idiffk(ngrid) = 1
    akmin(ngrid) = -1
    covered(5) = port_covers_grid()
    idiffk(ngrid) = closure
    akmin(ngrid) = strength
    if (.not. covered(1) .or. any(covered(2:))) error stop 'the port covers the wrong grids'
  end subroutine

  ! The bound is that of data/README.md for the end of a chain.
  subroutine compare_runs(title)
    character(len=*), intent(in) :: title
    type(outcome), dimension(ngrids, time_steps) :: stock, ported
    integer :: step, nest, name
    call run(.false., stock)
    call run(.true., ported)
    do step = 1, time_steps
      do nest = 1, ngrids
        do name = 1, size(names)
          associate (found => ported(nest, step)%values(:, name), &
                     wanted => stock(nest, step)%values(:, name))
            if (all(abs(found - wanted) <= 1e-3*maxval(abs(wanted)))) cycle
          end associate
          print '(a, " differs on grid ", i0, " in step ", i0)', trim(names(name)), nest, step
          error stop 'the port changes the model '//title
        end do
      end do
    end do
    print '(a)', 'the runs agree '//title
  end subroutine

  ! The fields stay those of the reference cases, so that every step can be checked.
  subroutine run(has_port, outcomes)
    logical, intent(in) :: has_port
    type(outcome), intent(out) :: outcomes(ngrids, time_steps)
    type(crosskern_counters) :: counters(time_steps)
    logical :: has_used_port
    integer :: step, nest
    call start_model()
    has_used_port = .false.
    do step = 1, time_steps
      do nest = 1, ngrids
        call newgrid(nest)
        call diffuse(has_port)
        outcomes(nest, step) = current_outcome()
        if (has_port .and. port_covers_grid()) has_used_port = .true.
      end do
      if (has_used_port) counters(step) = gpu%counters()
    end do
    if (.not. has_used_port) return
    if (any(counters%compiles /= counters(1)%compiles) .or. &
        any(counters%device_allocations /= counters(1)%device_allocations)) then
      error stop 'a later step compiled or allocated'
    end if
    print '(a)', 'the port ran on '//gpu%device_name()
    call port_end()
  end subroutine

  type(outcome) function current_outcome()
    associate (mixing => turb_g(ngrid), n => size(turb_g(ngrid)%hkm))
      current_outcome = outcome(reshape( &
        [tend%ut(:n), tend%vt(:n), tend%wt(:n), tend%tht(:n), tend%tket(:n), tracer_tendency(:n), &
         mixing%hkm, mixing%vkm, mixing%vkh, turb_s(ngrid)%hksc], [n, size(names)]))
    end associate
  end function

end program brams
