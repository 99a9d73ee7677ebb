! The Fortran interface of crosskern. It is Fortran 2018, and needs only libcrosskern.
!
! Programs `use crosskern`, the last module of the installed file. The modules before it are
! internal, and may change. Every subroutine except `destroy` takes an optional `stat`. Without
! `stat`, and in every function, a failure prints its cause and stops the program.

! Converts statuses, strings and arrays between Fortran and the C API.
module crosskern_edge
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: crosskern_message, crosskern_version
  public :: conclude, refuse, from_c, switch, describe, whole_array

  integer, parameter, public :: crosskern_ok = 0, crosskern_input_error = 1, &
    crosskern_unsupported = 2, crosskern_compile_error = 3, crosskern_device_error = 4, &
    crosskern_out_of_memory = 5, crosskern_system_error = 6, crosskern_device_lost = 7

  type, bind(c), public :: c_array
    type(c_ptr) :: host = c_null_ptr
    integer(c_size_t) :: bytes = 0
    type(c_ptr) :: buffer = c_null_ptr
  end type

  interface
    pure type(c_ptr) function c_message() bind(c, name='crosskern_message')
      import
    end function
    pure type(c_ptr) function c_version() bind(c, name='crosskern_version')
      import
    end function
    integer(c_int) function c_fail(status, message) bind(c, name='crosskern_fail')
      import
      integer(c_int), value :: status
      character(kind=c_char), intent(in) :: message(*)
    end function
    pure integer(c_size_t) function c_length(string) bind(c, name='strlen')
      import
      type(c_ptr), value :: string
    end function
  end interface

contains

  ! The string results below state their length, because gfortran keeps a deferred length in a
  ! static variable, which threads would share.
  function from_c(string) result(text)
    type(c_ptr), intent(in) :: string
    character(len=c_length(string)) :: text
    character(kind=c_char), pointer :: letters(:)
    integer :: i
    call c_f_pointer(string, letters, [len(text)])
    do i = 1, len(text)
      text(i:i) = letters(i)
    end do
  end function

  ! The cause of this thread's last failure.
  function crosskern_message() result(text)
    character(len=c_length(c_message())) :: text
    text = from_c(c_message())
  end function

  function crosskern_version() result(text)
    character(len=c_length(c_version())) :: text
    text = from_c(c_version())
  end function

  ! Ends a call. As with ALLOCATE, a failure stops the program unless the caller takes the status.
  subroutine conclude(status, stat)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(len=:), allocatable :: text
    if (present(stat)) then
      stat = status
    else if (status /= crosskern_ok) then
      text = 'crosskern: '//crosskern_message()
      error stop text
    end if
  end subroutine

  ! Records an input error, unless `status` holds an earlier one.
  subroutine refuse(message, status)
    character(len=*), intent(in) :: message
    integer(c_int), intent(inout) :: status
    if (status /= crosskern_ok) return
    status = c_fail(int(crosskern_input_error, c_int), trim(message)//c_null_char)
  end subroutine

  ! 1 if `option` is given and equals `value`, which is .true. by default, and else 0.
  pure integer(c_int32_t) function switch(option, value)
    logical, intent(in), optional :: option, value
    switch = 0
    if (.not. present(option)) return
    if (present(value)) then
      if (option .eqv. value) switch = 1
    else
      if (option) switch = 1
    end if
  end function

  ! Views all of `array`, whose values have `value_bytes` each.
  subroutine whole_array(name, array, value_bytes, view, status)
    character(len=*), intent(in) :: name
    type(*), intent(in), target :: array(..)
    integer, intent(in) :: value_bytes
    type(c_array), intent(out) :: view
    integer(c_int), intent(inout) :: status
    if (size(array, kind=c_size_t) < 0) then
      call refuse(name//' has an assumed size; pass a section of it', status)
    else
      call describe(name, array, value_bytes, [size(array, kind=c_size_t)], view, status)
    end if
  end subroutine

  ! Checks that `array` has the shape `wanted`, and points `view` at it without a copy. An array of
  ! another rank needs as many values; with `may_be_longer`, one of rank 1 may have more. An
  ! assumed size cannot be checked.
  subroutine describe(name, array, value_bytes, wanted, view, status, may_be_longer)
    character(len=*), intent(in) :: name
    type(*), intent(in), target :: array(..)
    integer, intent(in) :: value_bytes
    integer(c_size_t), intent(in) :: wanted(:)
    type(c_array), intent(out) :: view
    integer(c_int), intent(inout) :: status
    logical, intent(in), optional :: may_be_longer
    integer(c_size_t) :: extents(rank(array)), count
    character(len=400) :: found, needed
    logical :: fits
    integer :: axis

    do axis = 1, rank(array)
      extents(axis) = size(array, axis, kind=c_size_t)
    end do
    count = product(extents)
    if (rank(array) == 1 .and. switch(may_be_longer) == 1) then
      fits = count < 0 .or. count >= product(wanted)
    else if (rank(array) == size(wanted)) then
      fits = all(extents < 0 .or. extents == wanted)
    else
      fits = count < 0 .or. count == product(wanted)
    end if

    if (.not. fits) then
      write (found, '(*(i0, :, ", "))') extents
      write (needed, '(*(i0, :, ", "))') wanted
      call refuse(name//' has the shape ('//trim(found)//'), and must have ('//trim(needed)//')', &
                  status)
    else if (count > 0 .and. .not. is_contiguous(array)) then
      call refuse(name//' is not contiguous; pass a whole array or a copy', status)
    else if (count /= 0) then
      view = c_array(c_loc(array), product(wanted)*value_bytes, c_null_ptr)
    end if
  end subroutine

end module crosskern_edge

