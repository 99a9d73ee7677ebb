#pragma once
// In OpenCL, an integer division by zero gives some value. On x86 it raises SIGFPE, so PoCL
// installs a handler that steps over the instruction. That handler would take the host program's
// own faults too, and so it is called only for a kernel's, and only while kernels may be running.

namespace crosskern::opencl {

/// Remembers PoCL's handler if it is installed now, before the host's is put back.
void remember_division_handler();

/// While any of these lives, a kernel survives a division by zero, and every other SIGFPE goes to
/// the host's handler. It does nothing unless remember_division_handler() has found PoCL's.
class DivisionTrap {
 public:
  DivisionTrap();
  DivisionTrap(const DivisionTrap&) = delete;
  DivisionTrap& operator=(const DivisionTrap&) = delete;
  ~DivisionTrap();
};

}  // namespace crosskern::opencl
