! The module that programs use. Every name in it starts with crosskern_.
module crosskern
  use crosskern_edge, only: crosskern_message, crosskern_version, crosskern_ok, &
    crosskern_input_error, crosskern_unsupported, crosskern_compile_error, crosskern_device_error, &
    crosskern_out_of_memory, crosskern_system_error, crosskern_device_lost
  use crosskern_layer
  use crosskern_hartree_solver, only: crosskern_hartree, crosskern_hartree_result, &
    crosskern_dense, crosskern_padded, crosskern_periodic, crosskern_slab, crosskern_isolated
  use crosskern_turbulence_routines
  implicit none
end module crosskern
