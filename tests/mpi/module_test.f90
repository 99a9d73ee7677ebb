! The Fortran module on three ranks, of which one has no planes, and is the one at fault.
program module_test
  use, intrinsic :: iso_c_binding, only: c_size_t, dp => c_double, sp => c_float
  use mpi_f08
  use crosskern
  use crosskern_mpi
  implicit none
  integer, parameter :: mesh(3) = [6, 5, 7], firsts(0:2) = [3, 1, 1], counts(0:2) = [5, 0, 2]
  real(dp), parameter :: cell(3, 3) = reshape([3, 41, 39, 42, -2, 40, 52, 55, 4], [3, 3])/10.0_dp
  type(crosskern_context) :: context
  type(crosskern_mpi_hartree) :: solver
  type(crosskern_hartree_result) :: wanted
  real(dp) :: density(6, 5, 7), expected(6, 5, 7)
  integer :: comm, me, first, last, planes, stat

  call mpi_init()
  call mpi_comm_rank(mpi_comm_world, me)
  comm = mpi_comm_world%mpi_val
  call crosskern_mpi_even_slab(comm, 7, first, planes)
  call check(first == merge(1, 2 + 2*me, me == 0) .and. planes == merge(3, 2, me == 0), 'even slab')
  first = firsts(me)
  planes = counts(me)
  last = first + planes - 1

  call crosskern_mpi_open_device(context, comm, 'cpu', cpu_threads=merge(-1, 1, me == 1), stat=stat)
  call refused('rank 1: a number of threads')
  call crosskern_mpi_open_device(context, comm, merge('tpu', 'cpu', me == 1), stat=stat)
  call refused('rank 1: unknown device')
  call crosskern_mpi_open_device(context, comm, 'cpu')

  call solve_on_one_device()
  call matches_in_double()
  call matches_in_single_and_fails_on_all()
  call solver%destroy()
  call context%destroy()
  call mpi_finalize()

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (holds) return
    print *, 'rank', me, ' failed: ', what, '; last message: ', crosskern_message()
    error stop
  end subroutine

  subroutine refused(words)
    character(len=*), intent(in) :: words
    call check(stat == crosskern_input_error, words)
    call check(index(crosskern_message(), words) > 0, words)
  end subroutine

  subroutine solve_on_one_device()
    type(crosskern_hartree) :: whole
    integer :: i
    density = reshape([(sin(real(i*i, dp)), i=1, size(density))], mesh)
    call whole%create(context, cell, mesh)
    call whole%solve(density, expected, wanted)
    call whole%destroy()
  end subroutine

  subroutine matches_in_double()
    real(dp) :: potential(6, 5, planes)
    type(crosskern_hartree_result) :: result
    type(crosskern_mpi_exchange) :: exchange
    type(crosskern_buffer) :: buffer
    call solver%create(context, comm, [2*cell], mesh, first, planes, &
                       transport=crosskern_transport_staged)
    call solver%set_cell(cell)
    call solver%solve(density(:, :, first:last), potential, result)
    call check(all(abs(potential - expected(:, :, first:last)) < 1e-12_dp*maxval(abs(expected))), &
               'the potential')
    call check(abs(result%energy/wanted%energy - 1) < 1e-12_dp, 'the energy')
    call check(all(abs(result%stress - wanted%stress) < 1e-12_dp*wanted%stress(1, 1)), 'the stress')

    exchange = solver%exchange()
    call check(exchange%staged == 1 .and. exchange%time_ms > 0 .and. exchange%bytes_sent > 0, &
               'the exchange')
    call solver%reset_exchange()
    exchange = solver%exchange()
    call check(exchange%bytes_received == 0, 'the reset')

    call buffer%create(context, 8*size(potential, kind=c_size_t))
    call buffer%upload(density(:, :, first:last))
    call solver%solve(buffer, buffer, result)
    call check(abs(result%energy/wanted%energy - 1) < 1e-12_dp, 'the energy from a buffer')
    call buffer%destroy()
  end subroutine

  subroutine matches_in_single_and_fails_on_all()
    real(sp) :: field(8, 5, planes), misshapen(6, 5, 1)
    call solver%create(context, comm, cell, mesh, first, merge(-1, planes, me == 1), stat=stat)
    call refused('rank 1: the number of planes')
    call solver%create(context, comm, cell, mesh, first - 1, planes, stat=stat)
    call refused('rank 2: first_plane counts from 1')
    call solver%create_on_box(context, comm, cell, mesh, [1, 1 - me, first], [6, 5, planes], &
                              stat=stat)
    call refused('rank 2: a box''s first counts from 1')
    call solver%create_on_box(context, comm, cell, mesh, [1, 1, first], [6, 5, planes - me], &
                              stat=stat)
    call refused('rank 1: a box''s count')

    call solver%create(context, comm, cell, mesh, first, planes, real_kind=sp, &
                       layout=crosskern_padded)
    field = 0
    field(:6, :, :) = real(density(:, :, first:last), sp)
    misshapen = 0
    if (me == 1) then
      call solver%solve(misshapen, field, stat=stat)
    else
      call solver%solve(field, field, stat=stat)
    end if
    call refused('rank 1: the density has the shape (6, 5, 1)')
    call solver%solve(field, field)
    call check(all(abs(field(:6, :, :) - expected(:, :, first:last)) < &
                   1e-5_dp*maxval(abs(expected))), 'the potential in single precision')
  end subroutine

end program module_test
