! The turbulence routines as plain loops, written from their equations: the CPU backend's baseline.
! What depends on the level or the column alone is hoisted, what neighbouring cells share is
! computed once, and every loop over k vectorises but the search for ice.
module fortran_loops
  use, intrinsic :: iso_c_binding, only: c_float, c_int
  implicit none
  private

  integer, parameter :: sp = c_float
  real(sp), parameter :: vonk = 0.40, tkmin = 5.0e-4

  type, bind(c), public :: setup
    integer(c_int) :: nz, nx, ny, ia, iz, ja, jz, idiffk, nstbot, level, ice
    real(sp) :: csx, csz, zkhkm, akmin
  end type

  public :: fortran_strain, fortran_bruvais, fortran_mxdefm, fortran_tkemy

contains

  ! The gradient at constant height between two columns of a wind, on level k.
  pure function across(low, high, k, j_low, j_high, scale, slope, above, below) result(gradient)
    real(sp), intent(in) :: low(*), high(*), j_low, j_high, scale, slope, above, below
    integer, intent(in) :: k
    real(sp) :: gradient, own

    own = low(k) + high(k)
    gradient = (high(k) * j_high - low(k) * j_low) * scale &
               + slope * (above * (low(k + 1) + high(k + 1) + own) &
                          - below * (own + low(k - 1) + high(k - 1)))
  end function

  ! It keeps two rows of the shears that lie between the cells, so that they stay in the cache.
  subroutine fortran_strain(s, dzt, dzm, ht, hw, rtgt, rtgu, rtgv, rtgm, dxt, dxu, dxm, dyt, dyv, &
                            dym, f13t, f13u, f13m, f23t, f23v, f23m, u, v, w, def_h, def_v) bind(c)
    type(setup), intent(in) :: s
    real(sp), dimension(s%nz), intent(in) :: dzt, dzm, ht, hw
    real(sp), dimension(s%nx, s%ny), intent(in) :: rtgt, rtgu, rtgv, rtgm, dxt, dxu, dxm, dyt, dyv
    real(sp), dimension(s%nx, s%ny), intent(in) :: dym, f13t, f13u, f13m, f23t, f23v, f23m
    real(sp), dimension(s%nz, s%nx, s%ny), intent(in) :: u, v, w
    real(sp), dimension(s%nz, s%nx, s%ny), intent(inout) :: def_h, def_v

    real(sp), dimension(s%nz) :: above, below, w_above, w_below
    real(sp) :: s12(s%nz, s%nx, 0:1), w_x(s%nz, s%nx), w_y(s%nz, s%nx, 0:1)
    real(sp) :: sx, sy, east, west, north, south, centre, u_x, v_y, w_z, mean, a, b, c
    integer :: i, j, k, top, now, last

    top = s%nz - 1
    do k = 2, top
      above(k) = 0.25 * hw(k) * dzt(k)
      below(k) = 0.25 * hw(k - 1) * dzt(k)
      w_above(k) = 0.25 * ht(k + 1) * dzm(k)
      w_below(k) = 0.25 * ht(k) * dzm(k)
    end do

    do j = s%ja - 1, s%jz
      now = mod(j, 2)
      last = 1 - now
      do i = s%ia - 1, s%iz
        sx = dxm(i, j) / rtgm(i, j)
        sy = dym(i, j) / rtgm(i, j)
        do k = 2, top
          s12(k, i, now) = across(v(:, i, j), v(:, i + 1, j), k, rtgv(i, j), rtgv(i + 1, j), sx, &
                                  f13m(i, j), above(k), below(k)) &
                           + across(u(:, i, j), u(:, i, j + 1), k, rtgu(i, j), rtgu(i, j + 1), sy, &
                                    f23m(i, j), above(k), below(k))
        end do
        if (s%idiffk /= 3) cycle
        sx = dxu(i, j) / rtgu(i, j)
        sy = dyv(i, j) / rtgv(i, j)
        do k = 2, top - 1
          w_x(k, i) = across(w(:, i, j), w(:, i + 1, j), k, rtgt(i, j), rtgt(i + 1, j), sx, &
                             f13u(i, j), w_above(k), w_below(k))
          w_y(k, i, now) = across(w(:, i, j), w(:, i, j + 1), k, rtgt(i, j), rtgt(i, j + 1), sy, &
                                  f23v(i, j), w_above(k), w_below(k))
        end do
        w_x(1, i) = 0
        w_y(1, i, now) = 0
        w_x(top, i) = w_x(top - 1, i)
        w_y(top, i, now) = w_y(top - 1, i, now)
      end do
      if (j < s%ja) cycle

      do i = s%ia, s%iz
        centre = 1 / rtgt(i, j)
        sx = dxt(i, j) * centre
        sy = dyt(i, j) * centre
        east = 1 / rtgu(i, j)
        west = 1 / rtgu(i - 1, j)
        north = 1 / rtgv(i, j)
        south = 1 / rtgv(i, j - 1)
        if (s%idiffk == 3) then
          do k = 2, top
            u_x = across(u(:, i - 1, j), u(:, i, j), k, rtgu(i - 1, j), rtgu(i, j), sx, &
                         f13t(i, j), above(k), below(k))
            v_y = across(v(:, i, j - 1), v(:, i, j), k, rtgv(i, j - 1), rtgv(i, j), sy, &
                         f23t(i, j), above(k), below(k))
            a = s12(k, i, now) + s12(k, i - 1, now) + s12(k, i, last) + s12(k, i - 1, last)
            b = east * shear(u(:, i, j), k) + west * shear(u(:, i - 1, j), k) &
                + w_x(k, i) + w_x(k, i - 1) + w_x(k - 1, i) + w_x(k - 1, i - 1)
            c = north * shear(v(:, i, j), k) + south * shear(v(:, i, j - 1), k) &
                + w_y(k, i, now) + w_y(k, i, last) + w_y(k - 1, i, now) + w_y(k - 1, i, last)
            w_z = (w(k, i, j) - w(k - 1, i, j)) * dzt(k) * centre
            mean = 0.333333 * (u_x + v_y + w_z)
            def_h(k, i, j) = 2 * ((u_x - mean)**2 + (v_y - mean)**2 + (w_z - mean)**2) &
                             + 0.0625 * (a**2 + b**2 + c**2)
            def_v(k, i, j) = def_h(k, i, j)
          end do
        else
          do k = 2, top
            u_x = across(u(:, i - 1, j), u(:, i, j), k, rtgu(i - 1, j), rtgu(i, j), sx, &
                         f13t(i, j), above(k), below(k))
            v_y = across(v(:, i, j - 1), v(:, i, j), k, rtgv(i, j - 1), rtgv(i, j), sy, &
                         f23t(i, j), above(k), below(k))
            a = s12(k, i, now) + s12(k, i - 1, now) + s12(k, i, last) + s12(k, i - 1, last)
            b = east * shear(u(:, i, j), k) + west * shear(u(:, i - 1, j), k)
            c = north * shear(v(:, i, j), k) + south * shear(v(:, i, j - 1), k)
            def_h(k, i, j) = 2 * (u_x**2 + v_y**2) + 0.0625 * a**2
            def_v(k, i, j) = 0.0625 * (b**2 + c**2)
          end do
        end if
      end do
    end do

  contains

    pure real(sp) function shear(wind, k)
      real(sp), intent(in) :: wind(*)
      integer, intent(in) :: k

      shear = (wind(k + 1) - wind(k)) * dzm(k) + (wind(k) - wind(k - 1)) * dzm(k - 1)
    end function
  end subroutine

  elemental real(sp) function over_liquid(x)
    real(sp), intent(in) :: x

    over_liquid = 610.5851 + x * (44.40316 + x * (1.430341 + x * (2.641412e-2 + x * (2.995057e-4 &
                  + x * (2.031998e-6 + x * (6.936113e-9 &
                  + x * (2.564861e-12 - x * 3.704404e-14)))))))
  end function

  elemental real(sp) function over_ice(x)
    real(sp), intent(in) :: x

    over_ice = 611.4327 + x * (50.27041 + x * (1.875982 + x * (4.158303e-2 + x * (5.992408e-4 &
               + x * (5.743775e-6 + x * (3.566847e-8 + x * (1.306802e-10 + x * 2.152144e-13)))))))
  end function

  ! The moist variant, at moisture level 2 or 3. At level 3 a column with no cloud is spared the
  ! saturation.
  subroutine fortran_bruvais(s, lpw, rtgt, zt, theta, rv, rtp, rcp, pp, pi0, n2) bind(c)
    type(setup), intent(in) :: s
    integer(c_int), intent(in) :: lpw(s%nx, s%ny)
    real(sp), intent(in) :: rtgt(s%nx, s%ny), zt(s%nz)
    real(sp), dimension(s%nz, s%nx, s%ny), intent(in) :: theta, rv, rtp, rcp, pp, pi0
    real(sp), dimension(s%nz, s%nx, s%ny), intent(inout) :: n2

    real(sp), parameter :: cp = 1004, rd = 287, ep = rd / 461
    real(sp), dimension(s%nz) :: gravity, thv, t, p, rs, rs_below, heat, excess
    real(sp) :: per_jac, exner, e, lt, wet
    integer :: i, j, k, k0, top, frozen

    top = s%nz - 1
    gravity(2:top) = 9.8 / (zt(3:) - zt(:top - 1))
    do j = s%ja, s%jz
      do i = s%ia, s%iz
        k0 = lpw(i, j)
        per_jac = 1 / rtgt(i, j)
        do k = k0 - 1, s%nz
          thv(k) = theta(k, i, j) * (1 + 0.61 * rv(k, i, j))
        end do
        do k = k0, top
          n2(k, i, j) = gravity(k) * per_jac * ((thv(k + 1) - thv(k - 1)) / thv(k) &
                        - ((rtp(k + 1, i, j) - rv(k + 1, i, j)) &
                           - (rtp(k - 1, i, j) - rv(k - 1, i, j))))
        end do

        if (s%level /= 3 .or. count(rcp(k0:top, i, j) > 0) > 0) then
          do k = k0 - 1, s%nz
            exner = (pp(k, i, j) + pi0(k, i, j)) / cp
            t(k) = theta(k, i, j) * exner
            p(k) = 1.0e5 * exner**(cp / rd)
          end do
          frozen = s%nz + 1
          if (s%level == 3 .and. s%ice == 1) then
            do frozen = k0 - 1, s%nz
              if (t(frozen) <= 253.16) exit
            end do
          end if
          do k = k0 - 1, frozen - 1
            e = over_liquid(max(-80.0, t(k) - 273.15))
            rs(k) = 0.622 * e / (p(k) - e)
            heat(k) = 2.5e6
          end do
          do k = frozen, s%nz
            e = over_ice(max(-80.0, t(k) - 273.15))
            rs(k) = 0.622 * e / (p(k) - e)
            heat(k) = 2.834e6
          end do
          rs_below(k0:top) = rs(k0 - 1:top - 1)
          if (frozen >= k0 .and. frozen <= top) then
            e = over_ice(max(-80.0, t(frozen - 1) - 273.15))
            rs_below(frozen) = 0.622 * e / (p(frozen - 1) - e)
          end if
          if (s%level == 3) then
            excess(k0:top) = rcp(k0:top, i, j)
          else
            excess(k0:top) = rv(k0:top, i, j) / rs(k0:top) - 0.999
          end if
          do k = k0, top
            lt = heat(k) / t(k)
            wet = gravity(k) * per_jac &
                  * ((1 + lt * rs(k) / rd) / (1 + ep / (cp * rd) * lt * lt * rs(k)) &
                     * ((theta(k + 1, i, j) - theta(k - 1, i, j)) / theta(k, i, j) &
                        + lt / cp * (rs(k + 1) - rs_below(k))) &
                     - (rtp(k + 1, i, j) - rtp(k - 1, i, j)))
            n2(k, i, j) = merge(wet, n2(k, i, j), excess(k) > 0)
          end do
        end if
        n2(k0 - 1, i, j) = n2(k0, i, j)
        n2(s%nz, i, j) = n2(top, i, j)
      end do
    end do
  end subroutine

  subroutine fortran_mxdefm(s, lpw, dxt, rtgt, akmin2d, zt, zm, def_h, dn0, def_v, n2, &
                            km_h, km_v, kh_v, ri) bind(c)
    type(setup), intent(in) :: s
    integer(c_int), intent(in) :: lpw(s%nx, s%ny)
    real(sp), dimension(s%nx, s%ny), intent(in) :: dxt, rtgt, akmin2d
    real(sp), dimension(s%nz), intent(in) :: zt, zm
    real(sp), dimension(s%nz, s%nx, s%ny), intent(in) :: def_h, dn0, def_v, n2
    real(sp), dimension(s%nz, s%nx, s%ny), intent(inout) :: km_h, km_v, kh_v, ri

    real(sp) :: depth2(s%nz), wall2(s%nz)
    real(sp) :: p, ri_max, area, lh2, least, jac2, aloft, ground, r, km
    integer :: i, j, k

    p = s%zkhkm
    ri_max = 1 / p
    if (s%idiffk == 2 .or. s%idiffk == 3) then
      do k = 2, s%nz - 1
        depth2(k) = (s%csz * (zm(k) - zm(k - 1)))**2
        if (s%idiffk == 2) wall2(k) = (vonk * zt(k))**2
      end do
    end if

    select case (s%idiffk)
    case (1, 7)
      do j = s%ja, s%jz
        do i = s%ia, s%iz
          area = 1 / dxt(i, j)**2
          lh2 = s%csx**2 * area
          least = abs(s%akmin) * 0.075 * area**0.666667
          if (s%akmin < 0) least = least * akmin2d(i, j)
          do k = lpw(i, j), s%nz - 1
            km_h(k, i, j) = dn0(k, i, j) * max(least, lh2 * sqrt(def_h(k, i, j)))
          end do
        end do
      end do

    case (2)
      do j = s%ja, s%jz
        do i = s%ia, s%iz
          area = 1 / dxt(i, j)**2
          lh2 = s%csx**2 * area
          least = abs(s%akmin) * 0.075 * area**0.666667
          jac2 = rtgt(i, j)**2
          do k = lpw(i, j), s%nz - 1
            r = max(min(n2(k, i, j) / max(def_v(k, i, j), 1.0e-15), ri_max), -100.0)
            aloft = max(jac2 * depth2(k), min(90000.0, lh2))
            ground = jac2 * wall2(k)
            km = dn0(k, i, j) * ground * aloft / (ground + aloft) &
                 * (sqrt(def_v(k, i, j)) + sqrt(max(0.0, -n2(k, i, j)))) &
                 * min(10.0, sqrt(max(0.0, 1 - p * r)))
            km_h(k, i, j) = dn0(k, i, j) * max(least, lh2 * sqrt(def_h(k, i, j)))
            km_v(k, i, j) = km
            kh_v(k, i, j) = km * p
            ri(k, i, j) = r
          end do
        end do
      end do

    case (3)
      do j = s%ja, s%jz
        do i = s%ia, s%iz
          jac2 = rtgt(i, j)**2
          do k = lpw(i, j), s%nz - 1
            r = max(min(n2(k, i, j) / max(def_v(k, i, j), 1.0e-15), ri_max), -100.0)
            km = dn0(k, i, j) * jac2 * depth2(k) &
                 * (sqrt(def_h(k, i, j)) + sqrt(max(0.0, -n2(k, i, j)))) &
                 * min(10.0, sqrt(max(0.0, 1 - p * r)))
            km_h(k, i, j) = km
            km_v(k, i, j) = km
            kh_v(k, i, j) = km * p
            ri(k, i, j) = r
          end do
        end do
      end do
    end select
  end subroutine

  subroutine fortran_tkemy(s, lpw, rtgt, zt, zm, tke, def_v, n2, dn0, km_v, kh_v, ke_v, tket) bind(c)
    type(setup), intent(in) :: s
    integer(c_int), intent(in) :: lpw(s%nx, s%ny)
    real(sp), intent(in) :: rtgt(s%nx, s%ny), zt(s%nz), zm(s%nz)
    real(sp), dimension(s%nz, s%nx, s%ny), intent(in) :: tke, def_v, n2, dn0
    real(sp), dimension(s%nz, s%nx, s%ny), intent(inout) :: km_v, kh_v, ke_v, tket

    real(sp), dimension(s%nz) :: depth, q, z, production, dissipation
    real(sp) :: moment, total, far, e, dv, en2, l, r, rf, sh0, sm0, e0, scale, gm, gh, sm, sh
    integer :: i, j, k, k0

    depth(2:) = zm(2:) - zm(:s%nz - 1)
    do j = s%ja, s%jz
      do i = s%ia, s%iz
        k0 = lpw(i, j)
        moment = 0
        total = 0
        do k = k0, s%nz - 1
          q(k) = sqrt(2 * tke(k, i, j))
          z(k) = (zt(k) - zm(k0 - 1)) * rtgt(i, j)
          moment = moment + q(k) * depth(k) * z(k)
          total = total + q(k) * depth(k)
        end do
        far = 0.1 * moment / total

        do k = k0, s%nz - 1
          e = 2 * tke(k, i, j)
          dv = def_v(k, i, j)
          en2 = n2(k, i, j)
          l = min(vonk * z(k) * far / (far + vonk * z(k)), 0.75 * q(k) / sqrt(max(1.0e-20, en2)))

          r = min(en2 / max(dv, 1.0e-11), 0.190)
          rf = min(0.6588 * (r + 0.1776 - sqrt(r * (r - 0.3221) + 0.03156)), 0.16)
          sh0 = 2.58286747 * (rf - 0.191232309) / (rf - 1)
          sm0 = 0.758964199 * (rf - 0.234067819) / (rf - 0.223117196) * sh0
          e0 = max(16.6 * l * l * (sm0 * dv - sh0 * en2), 2 * tkmin)
          scale = q(k) / sqrt(e0)

          gm = l * l / e * dv
          gh = -l * l / e * en2
          sm = (0.6992 - 9.33948672 * gh) &
               / max(1 - (36.7188 - 187.4408515 * gh + 88.83949824 * gm) * gh + 5.0784 * gm, 1.0e-10)
          sh = (0.74 - 4.0848 * sm * gm) / max(1 - 30.5916 * gh, 1.0e-10)
          sm = l * q(k) * merge(scale * sm0, sm, e0 > e)
          sh = l * q(k) * merge(scale * sh0, sh, e0 > e)

          km_v(k, i, j) = sm * dn0(k, i, j)
          kh_v(k, i, j) = sh * dn0(k, i, j)
          ke_v(k, i, j) = 0.2 * l * q(k) * dn0(k, i, j)
          production(k) = 0.5 * (sm * dv - sh * en2)
          dissipation(k) = e * q(k) / (l * 16.6)
        end do

        if (s%nstbot == 1) production(k0) = production(k0 + 1)
        do k = k0, s%nz - 1
          tket(k, i, j) = tket(k, i, j) + production(k) - dissipation(k)
        end do
      end do
    end do
  end subroutine

end module
