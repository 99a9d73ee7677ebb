! Stand-ins for the modules of BRAMS that brams_port.f90 and brams_model.f90 use. They have its
! names, so that the port compiles against either. What is not indexed by a grid, and is no setting
! of the whole run, belongs to the current grid, `ngrid`.

module mem_grid
  implicit none
  integer, parameter :: most_grids = 8
  type :: grid_maps
    real, allocatable, dimension(:, :) :: lpw, rtgt, rtgu, rtgv, rtgm, dxt, dxu, dxm, dyt, dyv, &
      dym, f13t, f13u, f13m, f23t, f23v, f23m
  end type
  type :: floor_map
    real, allocatable :: akmin2d(:, :)
  end type
  type(grid_maps) :: grid_g(most_grids)
  type(floor_map) :: akminvar(most_grids)
  integer :: ngrids = 0, ngrid = 0, nstbot, if_adap = 0, jdim = 1
  real, allocatable, dimension(:) :: zt, zm, dzt, dzm, ht, hw
end module

module node_mod
  implicit none
  integer :: mzp, mxp, myp, ia, iz, ja, jz, ibcon
end module

module mem_basic
  use mem_grid, only: most_grids
  implicit none
  type :: air_fields
    real, allocatable, dimension(:, :, :) :: up, vp, wp, theta, rv, rtp, pp, dn0, pi0
  end type
  type(air_fields) :: basic_g(most_grids)
end module

module mem_micro
  use mem_grid, only: most_grids
  implicit none
  type :: cloud_fields
    real, allocatable :: rcp(:, :, :)
  end type
  type(cloud_fields) :: micro_g(most_grids)
end module

module mem_turb
  use mem_grid, only: most_grids
  implicit none
  type :: mixing_fields
    real, allocatable, dimension(:, :, :) :: tkep, hkm, vkm, vkh  ! Only closure 1 has tkep
  end type
  type(mixing_fields) :: turb_g(most_grids)
  integer :: ihorgrad, idiffk(most_grids)
  real, dimension(most_grids) :: csx, csz, zkhkm, akmin
end module

module mem_turb_scalar
  use mem_grid, only: most_grids
  implicit none
  type :: tracer_mixing_fields
    real, allocatable :: hksc(:, :, :)
  end type
  type(tracer_mixing_fields) :: turb_s(most_grids)
end module

! All grids share the tendencies and the work arrays, which are as long as the largest grid needs.
module mem_tend
  implicit none
  type :: tendencies
    real, pointer, dimension(:) :: ut, vt, wt, tht, tket
  end type
  type(tendencies) :: tend
end module

module mem_scratch
  implicit none
  type :: work_arrays
    real, pointer, dimension(:) :: scr1, vt3da, vt3db, vt3dc, vt3dd, vt3de, vt3df, vt3dg, vt3dh, &
      vt3di, vt3dn
  end type
  type(work_arrays) :: scratch
end module

module micphys
  implicit none
  integer :: level, ipris = 0, isnow = 0, iaggr = 0, igraup = 0, ihail = 0
end module

module ccatt_start
  implicit none
  integer :: ccatt = 1
end module

module mem_chem1
  implicit none
  integer :: chemistry = -1  ! Off if negative
end module

module monotonic_adv
  implicit none
  integer :: advmnt = 0
end module
