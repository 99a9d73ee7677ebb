! Stands in for BRAMS' `diffuse`. It passes data between its parts as BRAMS does, through the same
! arrays. Its own coefficients are those that BRAMS wrote for the reference case. Its mixing is
! plain and explicit, and knows neither terrain nor staggering.
module brams_model
  use brams_cases, only: field
  use brams_port, only: port_coefficients, port_covers_grid
  use ccatt_start
  use mem_basic
  use mem_chem1
  use mem_grid
  use mem_scratch
  use mem_tend
  use mem_turb
  use mem_turb_scalar
  use monotonic_adv
  use node_mod
  implicit none
  private
  public :: start_model, diffuse, tracer_tendency

  integer, parameter :: z = 1, x = 2, y = 3  ! The axes of a field
  real, parameter :: xkhkm = 3  ! The ratio of the scalars' horizontal coefficient to momentum's
  real, pointer :: tracer_tendency(:)
  real, allocatable, target :: shared_tendencies(:, :), shared_work(:, :)

contains

  ! The lagged coefficients start with some value, as they do after a restart.
  subroutine start_model()
    integer :: grid
    do grid = 1, ngrids
      associate (density => basic_g(grid)%dn0)
        turb_g(grid)%hkm = density
        turb_g(grid)%vkm = density
        turb_g(grid)%vkh = density
        turb_s(grid)%hksc = density
      end associate
    end do
    if (allocated(shared_work)) deallocate (shared_tendencies, shared_work)
    associate (cells => maxval([(size(basic_g(grid)%dn0), grid=1, ngrids)]))
      allocate (shared_tendencies(cells, 6), shared_work(cells, 11))
    end associate
    associate (t => shared_tendencies, w => shared_work)
      tend = tendencies(t(:, 1), t(:, 2), t(:, 3), t(:, 4), t(:, 5))
      scratch = work_arrays(w(:, 1), w(:, 2), w(:, 3), w(:, 4), w(:, 5), w(:, 6), w(:, 7), &
                            w(:, 8), w(:, 9), w(:, 10), w(:, 11))
    end associate
    tracer_tendency => shared_tendencies(:, 6)
  end subroutine

  ! Gives the current grid's tendencies, with the port or as the stock model does.
  subroutine diffuse(has_port)
    logical, intent(in) :: has_port
    real, dimension(mzp*mxp*myp) :: scr2, scr3
    logical :: has_tracers

    has_tracers = ccatt == 1 .and. chemistry >= 0 .and. ihorgrad == 1
    shared_tendencies = 0
    tend%tket(:size(scr2)) = [field('in_tket')]
    shared_work = 1e-3  ! The rest of the model has used the work arrays meanwhile.
    scr2 = 0
    scr3 = 0

    call strain()
    if (has_port .and. port_covers_grid()) then
      call port_coefficients(scr2, scr3)
    else
      call stock_coefficients(scr2, scr3)
    end if

    call swap(scr2, turb_g(ngrid)%hkm)
    call swap(scratch%scr1, turb_g(ngrid)%vkm)
    call swap(scratch%vt3dh, turb_g(ngrid)%vkh)
    if (has_tracers) call swap(scr3, turb_s(ngrid)%hksc)

    call diffvel(scr2, scratch%scr1)
    call diffsclr(basic_g(ngrid)%theta, tend%tht, xkhkm*scr2, scratch%vt3dh)
    if (idiffk(ngrid) == 1) call diffsclr(turb_g(ngrid)%tkep, tend%tket, xkhkm*scr2, scratch%vt3di)
    ! The vapour's values serve as a chemical tracer's.
    if (has_tracers) call diffsclr(basic_g(ngrid)%rv, tracer_tendency, xkhkm*scr3, scratch%vt3dh)
  end subroutine

  ! Leaves eight velocity gradients for DIFFVEL, beside the two deformations.
  subroutine strain()
    associate (air => basic_g(ngrid))
      call put(gradient(air%up, x), scratch%vt3da)
      call put(gradient(air%up, y), scratch%vt3dn)
      call put(gradient(air%up, z), scratch%vt3dd)
      call put(gradient(air%vp, x), scratch%vt3db)
      call put(gradient(air%vp, y), scratch%vt3dc)
      call put(gradient(air%vp, z), scratch%vt3de)
      call put(gradient(air%wp, x), scratch%vt3df)
      call put(gradient(air%wp, y), scratch%vt3dg)
    end associate
    call put_recorded('def_h', scratch%vt3dh)
    call put_recorded('def_v', scratch%vt3di)
  end subroutine

  ! BRUVAIS, MXDEFM, the tracers' coefficient, TKEMY and KLBND, in BRAMS' order.
  subroutine stock_coefficients(scr2, scr3)
    real, intent(inout), dimension(mzp, mxp, myp) :: scr2, scr3
    call put_recorded('km_h', scr2)
    call put_recorded('km_v', scratch%scr1)
    if (idiffk(ngrid) /= 1) call put_recorded('kh_v', scratch%vt3dh)
    call mxdefm_tracer(scratch%vt3dh, scr3)
    if (idiffk(ngrid) == 1) then
      call put_recorded('kh_v', scratch%vt3dh)
      call put_recorded('ke_v', scratch%vt3di)
      call put_recorded('tket', tend%tket)
    end if
    call klbnd(scr2)
    call klbnd(scratch%scr1)
    call klbnd(scratch%vt3dh)
    call klbnd(scr3)
  end subroutine

  subroutine mxdefm_tracer(deformation, coefficient)
    real, intent(in) :: deformation(mzp, mxp, myp)
    real, intent(inout) :: coefficient(mzp, mxp, myp)
    real, dimension(ia:iz, ja:jz) :: area, least, sheared
    integer :: k
    area = grid_g(ngrid)%dxt(ia:iz, ja:jz)**(-2)
    least = merge(0.01, 0.1, advmnt > 0)*abs(akmin(ngrid))*0.075*area**0.666667
    do k = 2, mzp - 1
      sheared = csx(ngrid)**2*area*sqrt(deformation(k, ia:iz, ja:jz))
      coefficient(k, ia:iz, ja:jz) = basic_g(ngrid)%dn0(k, ia:iz, ja:jz)*max(least, sheared)
    end do
  end subroutine

  ! For a grid that is the whole of its domain, and whose lowest level is 2.
  subroutine klbnd(coefficient)
    real, intent(inout) :: coefficient(mzp, mxp, myp)
    associate (density => basic_g(ngrid)%dn0)
      coefficient(1, :, :) = coefficient(2, :, :)*density(1, :, :)/density(2, :, :)
      coefficient(mzp, :, :) = coefficient(mzp - 1, :, :)*density(mzp, :, :)/density(mzp - 1, :, :)
    end associate
    coefficient(:, [1, mxp], :) = coefficient(:, [2, mxp - 1], :)
    coefficient(:, :, [1, myp]) = coefficient(:, :, [2, myp - 1])
  end subroutine

  subroutine diffvel(horizontal, vertical)
    real, intent(in), dimension(mzp, mxp, myp) :: horizontal, vertical
    call mix(scratch%vt3da, x, horizontal, tend%ut)
    call mix(scratch%vt3dn, y, horizontal, tend%ut)
    call mix(scratch%vt3dd, z, vertical, tend%ut)
    call mix(scratch%vt3db, x, horizontal, tend%vt)
    call mix(scratch%vt3dc, y, horizontal, tend%vt)
    call mix(scratch%vt3de, z, vertical, tend%vt)
    call mix(scratch%vt3df, x, horizontal, tend%wt)
    call mix(scratch%vt3dg, y, horizontal, tend%wt)
  end subroutine

  subroutine diffsclr(scalar, tendency, horizontal, vertical)
    real, intent(in), dimension(mzp, mxp, myp) :: scalar, horizontal, vertical
    real, intent(inout) :: tendency(mzp, mxp, myp)
    call mix(gradient(scalar, x), x, horizontal, tendency)
    call mix(gradient(scalar, y), y, horizontal, tendency)
    call mix(gradient(scalar, z), z, vertical, tendency)
  end subroutine

  ! Adds the divergence of one flux, in the active cells. None passes the ground or the lid.
  subroutine mix(slope, axis, coefficient, tendency)
    real, intent(in), dimension(mzp, mxp, myp) :: slope, coefficient
    integer, intent(in) :: axis
    real, intent(inout) :: tendency(mzp, mxp, myp)
    real, dimension(mzp, mxp, myp) :: flux, total
    flux = slope*(coefficient + cshift(coefficient, 1, axis))/2
    if (axis == z) flux([1, mzp - 1], :, :) = 0
    total = tendency + gradient(cshift(flux, -1, axis), axis)/basic_g(ngrid)%dn0
    tendency(2:mzp - 1, ia:iz, ja:jz) = total(2:mzp - 1, ia:iz, ja:jz)
  end subroutine

  ! Between each cell and the next along the axis. The last has no meaning.
  function gradient(values, axis)
    real, intent(in) :: values(mzp, mxp, myp)
    integer, intent(in) :: axis
    real :: gradient(mzp, mxp, myp)
    integer :: k
    gradient = cshift(values, 1, axis) - values
    do k = 1, mzp
      if (axis == x) gradient(k, :, :) = gradient(k, :, :)*grid_g(ngrid)%dxt
      if (axis == y) gradient(k, :, :) = gradient(k, :, :)*grid_g(ngrid)%dyt
      if (axis == z) gradient(k, :, :) = gradient(k, :, :)*dzm(k)
    end do
  end function

  subroutine put(values, work)
    real, intent(in) :: values(mzp, mxp, myp)
    real, intent(inout) :: work(mzp, mxp, myp)
    work = values
  end subroutine

  ! Writes what BRAMS computed, in the active cells.
  subroutine put_recorded(name, work)
    character(len=*), intent(in) :: name
    real, intent(inout) :: work(mzp, mxp, myp)
    associate (recorded => field('out_'//name))
      work(2:mzp - 1, ia:iz, ja:jz) = recorded(2:mzp - 1, ia:iz, ja:jz)
    end associate
  end subroutine

  subroutine swap(new, lagged)
    real, intent(inout), dimension(mzp, mxp, myp) :: new, lagged
    real :: held(mzp, mxp, myp)
    held = new
    new = lagged
    lagged = held
  end subroutine

end module brams_model
