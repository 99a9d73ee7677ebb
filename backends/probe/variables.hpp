#pragma once
// A library may keep a pointer to cuInit in a variable that is named cuInit. The dynamic linker
// then binds its uses to our export of that name, and the library's first store would crash.

namespace crosskern::probe {

/// Binds such variables to their own library again, in the libraries loaded since the last call.
void give_back_variables();

}  // namespace crosskern::probe
