#pragma once
/// @file
/// The exceptions that the library throws.

#include <stdexcept>

#include "crosskern/export.hpp"

namespace crosskern {

/// The base of everything that the library throws, apart from `std::bad_alloc`.
///
/// Any call that reaches a driver may throw DeviceError, so the comments on single functions do not
/// repeat that. Destructors never throw; a lasting failure inside one shows in the next call.
class CROSSKERN_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument, a size, a selector or a file is wrong. The context is unchanged.
class CROSSKERN_API InputError : public Error {
 public:
  using Error::Error;
};

/// The request is valid, but this device or FFT library cannot serve it. Another one may.
class CROSSKERN_API Unsupported : public InputError {
 public:
  using InputError::InputError;
};

/// A kernel's text does not compile. The message holds the compiler's log.
class CROSSKERN_API CompileError : public InputError {
 public:
  using InputError::InputError;
};

/// A driver is missing, or a call into it failed.
///
/// Unless this is a DeviceLost, the context stays usable. The failed call's outputs are undefined,
/// and it may be repeated.
class CROSSKERN_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// An allocation failed, even after the context's pools were emptied.
class CROSSKERN_API OutOfMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The device no longer answers. Every later use of its context throws this too.
///
/// Destroy the context's objects and open another context, which on CUDA may need a new process.
class CROSSKERN_API DeviceLost : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace crosskern
