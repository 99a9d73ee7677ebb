! Contexts with their phase times, and memory.
module crosskern_layer
  use, intrinsic :: iso_c_binding
  use crosskern_edge
  implicit none
  private

  integer, parameter, public :: &
    crosskern_timing_off = 0, crosskern_timing_host = 1, crosskern_timing_device = 2, &
    crosskern_math_matched = 0, crosskern_math_strict = 1, crosskern_math_fast = 2, &
    crosskern_caching_disk = 0, crosskern_caching_memory = 1, crosskern_caching_driver = 2, &
    crosskern_caching_none = 3

  ! Indices into host_ms and device_ms. Unlike C's, they count from 1.
  integer, parameter, public :: crosskern_phase_alloc = 1, crosskern_phase_copy = 2, &
    crosskern_phase_compile = 3, crosskern_phase_execute = 4, crosskern_phase_read = 5, &
    crosskern_phase_free = 6

  ! Milliseconds spent in opening the device, and in each phase by the host's and the device's
  ! clock. The device's clock is read only under crosskern_timing_device.
  type, bind(c), public :: crosskern_phase_times
    integer(c_size_t), private :: size = 0
    real(c_double) :: context_ms = 0, host_ms(6) = 0, device_ms(6) = 0
  end type

  ! A context's allocations, compiles and loads of binaries so far, and the bytes that it holds.
  type, bind(c), public :: crosskern_counters
    integer(c_size_t), private :: size = 0
    integer(c_size_t) :: device_allocations = 0, pinned_allocations = 0, compiles = 0, &
      binary_loads = 0, device_bytes = 0, pinned_bytes = 0
  end type

  ! An open device.
  type, public :: crosskern_context
    type(c_ptr) :: handle = c_null_ptr
    type(c_ptr), private :: queue = c_null_ptr
  contains
    procedure :: create => create_context
    procedure :: destroy => destroy_context
    procedure :: device_id, device_name, native_queue, finish
    procedure :: trim => trim_pools
    procedure :: counters, set_timing, reset_phases, phases, report
  end type

  ! Device memory that the library allocates, or borrows from the caller.
  type, public :: crosskern_buffer
    type(c_ptr) :: handle = c_null_ptr
    type(c_ptr), private :: queue = c_null_ptr
  contains
    procedure :: create => create_buffer
    procedure :: destroy => destroy_buffer
    procedure :: native => native_memory
    procedure, private :: upload_single, upload_double, download_single, download_double
    generic :: upload => upload_single, upload_double
    generic :: download => download_single, download_double
  end type

  ! Pins one of the caller's arrays, for faster copies. Destroy it before the array is freed.
  type, public :: crosskern_pinned
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure, private :: pin_single, pin_double
    generic :: create => pin_single, pin_double
    procedure :: destroy => destroy_pinned
  end type

  type, bind(c) :: c_context_options
    integer(c_size_t) :: size = 0, cpu_threads = 0, transfer_threads = 0
    integer(c_int32_t) :: timing = 0, math = 0, caching = 0, no_pooling = 0, prebuilt = 0, &
      reserved = 0
  end type

  ! The first members of crosskern_device_info. The C API fills only as many as `size` covers.
  type, bind(c) :: c_device_names
    integer(c_size_t) :: size = 0
    character(kind=c_char) :: id(32), backend(32), name(256)
  end type

  interface
    integer(c_int) function c_context_create(selector, options, context) &
      bind(c, name='crosskern_context_create')
      import
      character(kind=c_char), intent(in) :: selector(*)
      type(c_context_options), intent(in) :: options
      type(c_ptr), intent(out) :: context
    end function
    integer(c_int) function c_context_borrow(backend, native_queue, options, context) &
      bind(c, name='crosskern_context_borrow')
      import
      character(kind=c_char), intent(in) :: backend(*)
      type(c_ptr), value :: native_queue
      type(c_context_options), intent(in) :: options
      type(c_ptr), intent(out) :: context
    end function
    subroutine c_context_destroy(context) bind(c, name='crosskern_context_destroy')
      import
      type(c_ptr), value :: context
    end subroutine
    integer(c_int) function c_context_device(context, info) bind(c, name='crosskern_context_device')
      import
      type(c_ptr), value :: context
      type(c_device_names), intent(inout) :: info
    end function
    integer(c_int) function c_counters(context, counts) bind(c, name='crosskern_context_counters')
      import
      type(c_ptr), value :: context
      type(crosskern_counters), intent(inout) :: counts
    end function
    integer(c_int) function c_trim(context) bind(c, name='crosskern_context_trim')
      import
      type(c_ptr), value :: context
    end function
    integer(c_int) function c_set_timing(context, timing) &
      bind(c, name='crosskern_context_set_timing')
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: timing
    end function
    integer(c_int) function c_reset_phases(context) bind(c, name='crosskern_context_reset_phases')
      import
      type(c_ptr), value :: context
    end function
    integer(c_int) function c_phases(context, times) bind(c, name='crosskern_context_phases')
      import
      type(c_ptr), value :: context
      type(crosskern_phase_times), intent(inout) :: times
    end function
    integer(c_int) function c_report(context, text) bind(c, name='crosskern_context_report')
      import
      type(c_ptr), value :: context
      type(c_ptr), intent(out) :: text
    end function

    integer(c_int) function c_context_queue(context, queue) bind(c, name='crosskern_context_queue')
      import
      type(c_ptr), value :: context
      type(c_ptr), intent(out) :: queue
    end function
    subroutine c_queue_destroy(queue) bind(c, name='crosskern_queue_destroy')
      import
      type(c_ptr), value :: queue
    end subroutine
    type(c_ptr) function c_queue_native(queue) bind(c, name='crosskern_queue_native')
      import
      type(c_ptr), value :: queue
    end function
    integer(c_int) function c_finish(queue) bind(c, name='crosskern_queue_finish')
      import
      type(c_ptr), value :: queue
    end function
    integer(c_int) function c_upload(queue, host, bytes, buffer, offset, wait) &
      bind(c, name='crosskern_queue_upload')
      import
      type(c_ptr), value :: queue, host, buffer
      integer(c_size_t), value :: bytes, offset
      integer(c_int32_t), value :: wait
    end function
    integer(c_int) function c_download(queue, host, bytes, buffer, offset, wait) &
      bind(c, name='crosskern_queue_download')
      import
      type(c_ptr), value :: queue, host, buffer
      integer(c_size_t), value :: bytes, offset
      integer(c_int32_t), value :: wait
    end function

    integer(c_int) function c_buffer_create(context, bytes, buffer) &
      bind(c, name='crosskern_buffer_create')
      import
      type(c_ptr), value :: context
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(out) :: buffer
    end function
    integer(c_int) function c_buffer_borrow(context, native, bytes, buffer) &
      bind(c, name='crosskern_buffer_borrow')
      import
      type(c_ptr), value :: context, native
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(out) :: buffer
    end function
    subroutine c_buffer_destroy(buffer) bind(c, name='crosskern_buffer_destroy')
      import
      type(c_ptr), value :: buffer
    end subroutine
    type(c_ptr) function c_buffer_native(buffer) bind(c, name='crosskern_buffer_native')
      import
      type(c_ptr), value :: buffer
    end function
    integer(c_int) function c_pinned_borrow(context, host, bytes, pinned) &
      bind(c, name='crosskern_pinned_borrow')
      import
      type(c_ptr), value :: context, host
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(out) :: pinned
    end function
    subroutine c_pinned_destroy(pinned) bind(c, name='crosskern_pinned_destroy')
      import
      type(c_ptr), value :: pinned
    end subroutine
  end interface

contains

  ! Opens `device`, such as 'cuda:0', 'opencl' or 'cpu'. The default is CROSSKERN_DEVICE, or else
  ! the first GPU, or else 'cpu'. To work on your own CUDA stream or cl_command_queue, pass it as
  ! `native_queue`, and its backend's name as `device`.
  subroutine create_context(self, device, native_queue, timing, math, caching, pooling, prebuilt, &
                            cpu_threads, transfer_threads, stat)
    class(crosskern_context), intent(inout) :: self
    character(len=*), intent(in), optional :: device
    type(c_ptr), intent(in), optional :: native_queue
    integer, intent(in), optional :: timing, math, caching, cpu_threads, transfer_threads
    logical, intent(in), optional :: pooling, prebuilt
    integer, intent(out), optional :: stat
    type(c_context_options) :: options
    character(len=:), allocatable :: selector
    integer(c_int) :: status

    call self%destroy()
    selector = c_null_char
    if (present(device)) selector = trim(device)//c_null_char
    options%size = c_sizeof(options)
    if (present(timing)) options%timing = int(timing, c_int32_t)
    if (present(math)) options%math = int(math, c_int32_t)
    if (present(caching)) options%caching = int(caching, c_int32_t)
    if (present(cpu_threads)) options%cpu_threads = cpu_threads
    if (present(transfer_threads)) options%transfer_threads = transfer_threads
    options%no_pooling = switch(pooling, .false.)
    options%prebuilt = switch(prebuilt)

    status = crosskern_ok
    if (min(options%cpu_threads, options%transfer_threads) < 0) then
      call refuse('a number of threads must not be negative', status)
    else if (present(native_queue)) then
      status = c_context_borrow(selector, native_queue, options, self%handle)
    else
      status = c_context_create(selector, options, self%handle)
    end if
    if (status == crosskern_ok) status = c_context_queue(self%handle, self%queue)
    call conclude(status, stat)
  end subroutine

  subroutine destroy_context(self)
    class(crosskern_context), intent(inout) :: self
    call c_queue_destroy(self%queue)
    call c_context_destroy(self%handle)
    self%queue = c_null_ptr
    self%handle = c_null_ptr
  end subroutine

  function device_id(self) result(text)
    class(crosskern_context), intent(in) :: self
    character(len=:), allocatable :: text
    type(c_device_names), target :: names
    names%size = c_sizeof(names)
    call conclude(c_context_device(self%handle, names))
    text = from_c(c_loc(names%id))
  end function

  function device_name(self) result(text)
    class(crosskern_context), intent(in) :: self
    character(len=:), allocatable :: text
    type(c_device_names), target :: names
    names%size = c_sizeof(names)
    call conclude(c_context_device(self%handle, names))
    text = from_c(c_loc(names%name))
  end function

  type(c_ptr) function native_queue(self)
    class(crosskern_context), intent(in) :: self
    native_queue = c_queue_native(self%queue)
  end function

  ! Waits for all work on the queue, such as a turbulence run whose fields are all on the device.
  subroutine finish(self, stat)
    class(crosskern_context), intent(in) :: self
    integer, intent(out), optional :: stat
    call conclude(c_finish(self%queue), stat)
  end subroutine

  ! Releases the pooled memory that nothing uses.
  subroutine trim_pools(self, stat)
    class(crosskern_context), intent(in) :: self
    integer, intent(out), optional :: stat
    call conclude(c_trim(self%handle), stat)
  end subroutine

  type(crosskern_counters) function counters(self)
    class(crosskern_context), intent(in) :: self
    counters%size = c_sizeof(counters)
    call conclude(c_counters(self%handle, counters))
  end function

  subroutine set_timing(self, timing, stat)
    class(crosskern_context), intent(in) :: self
    integer, intent(in) :: timing
    integer, intent(out), optional :: stat
    call conclude(c_set_timing(self%handle, int(timing, c_int32_t)), stat)
  end subroutine

  subroutine reset_phases(self, stat)
    class(crosskern_context), intent(in) :: self
    integer, intent(out), optional :: stat
    call conclude(c_reset_phases(self%handle), stat)
  end subroutine

  type(crosskern_phase_times) function phases(self)
    class(crosskern_context), intent(in) :: self
    phases%size = c_sizeof(phases)
    call conclude(c_phases(self%handle, phases))
  end function

  ! The phase times as a small table.
  function report(self) result(text)
    class(crosskern_context), intent(in) :: self
    character(len=:), allocatable :: text
    type(c_ptr) :: string
    call conclude(c_report(self%handle, string))
    text = from_c(string)
  end function

  ! Allocates `bytes` on the device or, with `native`, borrows that device pointer or cl_mem.
  subroutine create_buffer(self, context, bytes, native, stat)
    class(crosskern_buffer), intent(inout) :: self
    type(crosskern_context), intent(in) :: context
    integer(c_size_t), intent(in) :: bytes
    type(c_ptr), intent(in), optional :: native
    integer, intent(out), optional :: stat
    integer(c_int) :: status
    call self%destroy()
    status = crosskern_ok
    if (bytes < 0) then
      call refuse('bytes must not be negative', status)
    else if (present(native)) then
      status = c_buffer_borrow(context%handle, native, bytes, self%handle)
    else
      status = c_buffer_create(context%handle, bytes, self%handle)
    end if
    if (status == crosskern_ok) status = c_context_queue(context%handle, self%queue)
    call conclude(status, stat)
  end subroutine

  subroutine destroy_buffer(self)
    class(crosskern_buffer), intent(inout) :: self
    call c_buffer_destroy(self%handle)
    call c_queue_destroy(self%queue)
    self%handle = c_null_ptr
    self%queue = c_null_ptr
  end subroutine

  type(c_ptr) function native_memory(self)
    class(crosskern_buffer), intent(in) :: self
    native_memory = c_buffer_native(self%handle)
  end function

  ! Copies all of `array` to or from the start of the buffer, and waits for it.
  subroutine move(self, copy, array, value_bytes, stat)
    type(crosskern_buffer), intent(in) :: self
    procedure(c_upload) :: copy
    type(*), target :: array(..)
    integer, intent(in) :: value_bytes
    integer, intent(out), optional :: stat
    type(c_array) :: view
    integer(c_int) :: status
    status = crosskern_ok
    if (.not. c_associated(self%handle)) call refuse('the buffer is null', status)
    call whole_array('the array', array, value_bytes, view, status)
    if (status == crosskern_ok) then
      status = copy(self%queue, view%host, view%bytes, self%handle, 0_c_size_t, 1_c_int32_t)
    end if
    call conclude(status, stat)
  end subroutine

  subroutine upload_single(self, array, stat)
    class(crosskern_buffer), intent(in) :: self
    real(c_float), intent(in), target :: array(..)
    integer, intent(out), optional :: stat
    call move(self, c_upload, array, 4, stat)
  end subroutine

  subroutine upload_double(self, array, stat)
    class(crosskern_buffer), intent(in) :: self
    real(c_double), intent(in), target :: array(..)
    integer, intent(out), optional :: stat
    call move(self, c_upload, array, 8, stat)
  end subroutine

  subroutine download_single(self, array, stat)
    class(crosskern_buffer), intent(in) :: self
    real(c_float), intent(inout), target :: array(..)
    integer, intent(out), optional :: stat
    call move(self, c_download, array, 4, stat)
  end subroutine

  subroutine download_double(self, array, stat)
    class(crosskern_buffer), intent(in) :: self
    real(c_double), intent(inout), target :: array(..)
    integer, intent(out), optional :: stat
    call move(self, c_download, array, 8, stat)
  end subroutine

  subroutine pin(self, context, array, value_bytes, stat)
    type(crosskern_pinned), intent(inout) :: self
    type(crosskern_context), intent(in) :: context
    type(*), target :: array(..)
    integer, intent(in) :: value_bytes
    integer, intent(out), optional :: stat
    type(c_array) :: view
    integer(c_int) :: status
    call self%destroy()
    status = crosskern_ok
    call whole_array('the array', array, value_bytes, view, status)
    if (status == crosskern_ok) then
      status = c_pinned_borrow(context%handle, view%host, view%bytes, self%handle)
    end if
    call conclude(status, stat)
  end subroutine

  subroutine pin_single(self, context, array, stat)
    class(crosskern_pinned), intent(inout) :: self
    type(crosskern_context), intent(in) :: context
    real(c_float), intent(inout), target :: array(..)
    integer, intent(out), optional :: stat
    call pin(self, context, array, 4, stat)
  end subroutine

  subroutine pin_double(self, context, array, stat)
    class(crosskern_pinned), intent(inout) :: self
    type(crosskern_context), intent(in) :: context
    real(c_double), intent(inout), target :: array(..)
    integer, intent(out), optional :: stat
    call pin(self, context, array, 8, stat)
  end subroutine

  subroutine destroy_pinned(self)
    class(crosskern_pinned), intent(inout) :: self
    call c_pinned_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

end module crosskern_layer

