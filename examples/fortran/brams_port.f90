! Computes BRAMS' mixing coefficients, about a sixth of its `diffuse`, on a device. Add this file to
! the model. In `diffuse`, keep the call of STRAIN, whose velocity gradients DIFFVEL needs, and put
! the lines from the call of BRUVAIS to the last call of KLBND under a condition:
!
!   if (port_covers_grid()) then
!     call port_coefficients(scr2, scr3)
!   else
!     ...
!   end if
!
! The same serves in `diffuse_brams31`, which has no scr3. Call port_end() after the time loop.
module brams_port
  use ccatt_start, only: ccatt
  use mem_basic, only: basic_g
  use mem_chem1, only: chemistry
  use mem_grid, only: akminvar, dzm, dzt, grid_g, ht, hw, if_adap, jdim, ngrid, ngrids, nstbot, &
    zm, zt
  use mem_micro, only: micro_g
  use mem_scratch, only: scratch
  use mem_tend, only: tend
  use mem_turb, only: akmin, csx, csz, idiffk, ihorgrad, turb_g, zkhkm
  use micphys, only: iaggr, igraup, ihail, ipris, isnow, level
  use monotonic_adv, only: advmnt
  use node_mod, only: ia, ibcon, iz, ja, jz, mxp, myp, mzp
  use, intrinsic :: iso_c_binding, only: c_associated
  use crosskern
  implicit none
  private
  public :: port_covers_grid, port_coefficients, port_end, gpu, model_grid, model_settings

  type(crosskern_context), protected :: gpu
  type(crosskern_turbulence), allocatable :: steps(:)  ! One for each nested grid

contains

  ! Whether the step gives the model's own results on the current grid.
  logical function port_covers_grid()
    port_covers_grid = if_adap == 0 .and. jdim == 1
    select case (idiffk(ngrid))
    case (1)
      ! With akmin = -1, BRAMS 6 renews akmin2d as it runs, and a step would keep the first.
      if (abs(akmin(ngrid) + 1) <= 0) port_covers_grid = .false.
    case (2, 3)
      ! Here BRAMS makes the tracers' coefficient from that of scalars, which has replaced the
      ! deformation in vt3dh. The step takes the deformation. Delete this line to accept that.
      if (has_tracers()) port_covers_grid = .false.
    case default
      port_covers_grid = .false.
    end select
  end function

  ! The new coefficients go to the work arrays. `diffuse` then swaps them with the last time step's,
  ! in hkm, vkm, vkh and hksc, and mixes with those. The TKE's own, in vt3di, it uses at once.
  subroutine port_coefficients(scr2, scr3)
    real, intent(inout) :: scr2(mzp*mxp*myp)
    real, intent(inout), optional :: scr3(mzp*mxp*myp)
    if (.not. allocated(steps)) then
      call gpu%create()
      allocate (steps(ngrids))
    end if
    if (.not. c_associated(steps(ngrid)%handle)) call create_step(steps(ngrid))
    if (has_tracers()) then
      call run_step(steps(ngrid), scr2, scr3)
    else
      call run_step(steps(ngrid), scr2)
    end if
  end subroutine

  subroutine port_end()
    integer :: grid
    if (.not. allocated(steps)) return
    do grid = 1, size(steps)
      call steps(grid)%destroy()
    end do
    deallocate (steps)
    call gpu%destroy()
  end subroutine

  ! `diffuse_brams31`, which runs under ihorgrad = 2, gives tracers no coefficient of their own.
  logical function has_tracers()
    has_tracers = ccatt == 1 .and. chemistry >= 0 .and. ihorgrad == 1
  end function

  ! Whatever does not change with time goes to the device here.
  subroutine create_step(step)
    type(crosskern_turbulence), intent(inout) :: step
    integer :: routine
    routine = crosskern_step
    if (has_tracers()) then
      routine = merge(crosskern_step_tracer_monotonic, crosskern_step_tracer, advmnt > 0)
    end if
    call step%create(gpu, routine, model_grid(), model_settings(), &
                     density=basic_g(ngrid)%dn0, base_exner=basic_g(ngrid)%pi0)
  end subroutine

  subroutine run_step(step, scr2, scr3)
    type(crosskern_turbulence), intent(in) :: step
    real, intent(inout) :: scr2(:)
    real, intent(inout), optional :: scr3(:)
    real, pointer :: tke_tendency(:), vertical_tke(:)

    ! All grids share these two, also those that have no TKE. A null pointer leaves an output out.
    tke_tendency => tend%tket
    vertical_tke => scratch%vt3di
    if (idiffk(ngrid) /= 1) nullify (tke_tendency, vertical_tke)
    associate (air => basic_g(ngrid))
      call step%run(u=air%up, v=air%vp, w=air%wp, potential_temperature=air%theta, vapour=air%rv, &
                    total_water=air%rtp, cloud_water=micro_g(ngrid)%rcp, &
                    exner_perturbation=air%pp, tke=turb_g(ngrid)%tkep, tke_tendency=tke_tendency, &
                    horizontal_momentum=scr2, vertical_momentum=scratch%scr1, &
                    vertical_scalar=scratch%vt3dh, vertical_tke=vertical_tke, &
                    horizontal_tracer=scr3)
    end associate
  end subroutine

  ! `boundaries` stands for the calls of KLBND. The fill spares the outputs an upload. It goes to a
  ! rank's halo, which BRAMS gets from the neighbours before it mixes with these coefficients.
  type(crosskern_mixing_settings) function model_settings()
    model_settings = crosskern_mixing_settings( &
      closure=idiffk(ngrid), horizontal_constant=csx(ngrid), vertical_constant=csz(ngrid), &
      scalar_ratio=zkhkm(ngrid), floor_strength=akmin(ngrid), buoyancy=ihorgrad, &
      moisture_level=level, ice=any([ipris, isnow, iaggr, igraup, ihail] > 0), &
      grounded=nstbot == 1, boundaries=.true., edges=ibcon, use_fill=.true., fill=0)
  end function

  function model_grid() result(grid)
    type(crosskern_turbulence_grid) :: grid
    grid = crosskern_turbulence_grid(mzp, mxp, myp, ia, iz, ja, jz)
    grid%centre_heights = zt
    grid%face_heights = zm
    grid%inverse_thickness = dzt
    grid%inverse_spacing_z = dzm
    grid%centre_tilt = ht
    grid%face_tilt = hw
    if (akmin(ngrid) < 0) grid%floor_factor = akminvar(ngrid)%akmin2d
    associate (maps => grid_g(ngrid))
      grid%lowest_level = int(maps%lpw)
      grid%jacobian = maps%rtgt
      grid%jacobian_u = maps%rtgu
      grid%jacobian_v = maps%rtgv
      grid%jacobian_m = maps%rtgm
      grid%inverse_spacing_x = maps%dxt
      grid%inverse_spacing_x_u = maps%dxu
      grid%inverse_spacing_x_m = maps%dxm
      grid%inverse_spacing_y = maps%dyt
      grid%inverse_spacing_y_v = maps%dyv
      grid%inverse_spacing_y_m = maps%dym
      grid%slope_x = maps%f13t
      grid%slope_x_u = maps%f13u
      grid%slope_x_m = maps%f13m
      grid%slope_y = maps%f23t
      grid%slope_y_v = maps%f23v
      grid%slope_y_m = maps%f23m
    end associate
  end function

end module brams_port
