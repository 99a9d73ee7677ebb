! A routine with the role of SIESTA's Poisson step. Copy it into a program and call it in place of
! POISON: it keeps the device and the plans between calls.
module siesta_port
  use, intrinsic :: iso_c_binding, only: c_associated, dp => c_double
  use crosskern
  implicit none
  private
  public :: poisson, poisson_end, gpu

  integer, parameter :: grid_p = dp  ! The kind of the mesh's arrays; c_float works too

  type(crosskern_context), protected :: gpu
  type(crosskern_hartree) :: solver
  integer :: planned_mesh(3) = 0
  real(dp) :: planned_cell(3, 3) = 0

contains

  ! Without `v`, the potential replaces the density.
  subroutine poisson(cell, mesh, rho, u, v, stress)
    real(dp), intent(in) :: cell(3, 3)  ! One vector in each column, in Bohr
    integer, intent(in) :: mesh(3)
    real(grid_p), intent(inout), target :: rho(mesh(1), mesh(2), mesh(3))  ! Electrons/Bohr^3
    real(dp), intent(out) :: u          ! Ry
    real(grid_p), intent(out), optional :: v(mesh(1), mesh(2), mesh(3))    ! Ry
    real(dp), intent(out) :: stress(3, 3)  ! Ry/Bohr^3
    type(crosskern_hartree_result) :: result

    if (.not. c_associated(gpu%handle)) call gpu%create()
    if (any(mesh /= planned_mesh)) then
      call solver%create(gpu, cell, mesh, real_kind=grid_p, cutoff=.true.)
    else if (any(abs(cell - planned_cell) > 0)) then
      call solver%set_cell(cell)
    end if
    planned_mesh = mesh
    planned_cell = cell

    if (present(v)) then
      call solver%solve(rho, v, result)
    else
      call solver%solve(rho, rho, result)
    end if
    u = result%energy
    stress = result%stress
  end subroutine

  subroutine poisson_end()
    call solver%destroy()
    call gpu%destroy()
    planned_mesh = 0
  end subroutine

end module siesta_port
