! Fills the stand-ins for BRAMS' modules from reference cases, one for each nested grid.
module brams_cases
  use mem_basic
  use mem_grid
  use mem_micro
  use mem_turb
  use micphys
  use node_mod
  use reference_data
  implicit none
  private
  public :: read_grid, newgrid, field

  type :: reference_case
    character(len=:), allocatable :: folder, json
    integer :: nx, ny  ! Of the files
  end type
  type(reference_case) :: cases(most_grids)

contains

  ! Makes the case grid number `grid`, and the innermost one.
  subroutine read_grid(grid, folder)
    integer, intent(in) :: grid
    character(len=*), intent(in) :: folder
    integer :: run_settings(3)
    if (grid > most_grids) error stop 'there are too many grids'
    ngrids = grid
    ngrid = grid
    cases(grid)%folder = folder
    cases(grid)%json = file_text(folder//'/params.json')
    cases(grid)%nx = setting('nx')
    cases(grid)%ny = setting('ny')
    call newgrid(grid)

    run_settings = [merge(2, 1, index(after(cases(grid)%json, 'variant'), '"moist"') == 1), &
                    setting('level', 3), setting('ice', 0)]
    if (grid > 1) then
      if (any(run_settings /= [ihorgrad, level, ihail])) then
        error stop 'nested grids must have the same variant, level and ice, unlike '//folder
      end if
    end if
    ihorgrad = run_settings(1)
    level = run_settings(2)
    ihail = run_settings(3)  ! Any one kind of ice serves.
    idiffk(grid) = setting('idiffk', 1)
    csx(grid) = real(number(cases(grid)%json, 'csx', 1))
    csz(grid) = real(number(cases(grid)%json, 'csz', 1))
    zkhkm(grid) = real(number(cases(grid)%json, 'zkhkm', 1))
    akmin(grid) = real(number(cases(grid)%json, 'akmin', 1))

    akminvar(grid)%akmin2d = map('akmin2d')
    grid_g(grid) = grid_maps( &
      max(2.0, map('lpw')), map('rtgt'), map('rtgu'), map('rtgv'), map('rtgm'), map('dxt'), &
      map('dxu'), map('dxm'), map('dyt'), map('dyv'), map('dym'), map('f13t'), map('f13u'), &
      map('f13m'), map('f23t'), map('f23v'), map('f23m'))
    basic_g(grid) = air_fields( &
      field('in_u'), field('in_v'), field('in_w'), field('in_theta'), field('in_rv'), &
      field('in_rtp'), field('in_pp'), field('in_dn0'), field('in_pi0'))
    micro_g(grid)%rcp = field('in_rcp')
    turb_g(grid) = mixing_fields()
    if (idiffk(grid) == 1) turb_g(grid)%tkep = field('in_tke')
  end subroutine

  ! Makes a grid the current one. So that their sizes differ, each grid leaves out one more of its
  ! case's columns in the east, and of its rows in the north.
  subroutine newgrid(grid)
    integer, intent(in) :: grid
    ngrid = grid
    mzp = setting('nz')
    mxp = cases(grid)%nx - (grid - 1)
    myp = cases(grid)%ny - (grid - 1)
    ia = setting('ia')
    iz = setting('iz') - (grid - 1)
    ja = setting('ja')
    jz = setting('jz') - (grid - 1)
    ibcon = setting('ibcon', 15)
    nstbot = setting('nstbot', 1)
    zt = values('in_zt', mzp)
    zm = values('in_zm', mzp)
    dzt = values('in_dzt', mzp)
    dzm = values('in_dzm', mzp)
    ht = values('in_ht', mzp)
    hw = values('in_hw', mzp)
  end subroutine

  integer function setting(key, default)
    character(len=*), intent(in) :: key
    integer, intent(in), optional :: default
    setting = nint(number(cases(ngrid)%json, key, default))
  end function

  function values(name, count)
    character(len=*), intent(in) :: name
    integer, intent(in) :: count
    real :: values(count)
    values = npy_values(cases(ngrid)%folder//'/'//name//'.npy', count)
  end function

  function map(name)
    character(len=*), intent(in) :: name
    real :: map(mxp, myp)
    real :: whole(cases(ngrid)%nx, cases(ngrid)%ny)
    whole = reshape(values('in_'//name, size(whole)), shape(whole))
    map = whole(:mxp, :myp)
  end function

  ! As field('in_theta') or field('out_km_h'). The files hold the Fortran arrays as they are.
  function field(name)
    character(len=*), intent(in) :: name
    real :: field(mzp, mxp, myp)
    real :: whole(mzp, cases(ngrid)%nx, cases(ngrid)%ny)
    whole = reshape(values(name, size(whole)), shape(whole))
    field = whole(:, :mxp, :myp)
  end function

end module brams_cases
