#pragma once
// The consumer's side of DLPack.

#include <nanobind/ndarray.h>

#include <optional>
#include <string>
#include <vector>

#include "api/python/core/session.hpp"

namespace crosskern::python {

/// Another library's array, as it exports it.
struct Tensor {
  nb::object capsule;  ///< It keeps its name, and so frees the export when it is dropped
  const nb::dlpack::dltensor* fields = nullptr;
  bool on_device = false;
  bool writable = true;
};

/// Takes the arrays of one call, so that work on the session's stream comes after all that their
/// producers have queued on them. Use it with the GIL.
class TensorImporter {
 public:
  /// The session must outlive this.
  explicit TensorImporter(const SharedSession& session) : session_{session} {}

  /// For any producer. Throws TypeError for what is no array, and InputError for one that is on
  /// another device or cannot be shared.
  Tensor take(nb::handle array, const std::string& name);

  /// For CuPy and PyTorch, which order all their arrays by one current stream. Empty for another
  /// producer, and for an array that take() has to judge.
  std::optional<Tensor> take_from_framework(nb::handle array, const std::string& name);

 private:
  std::optional<Tensor> take_unordered(nb::handle array, const std::string& name);

  const SharedSession& session_;
  nb::object last_type_;
  nb::object is_busy_;               // The busy test of that type's framework, or None
  std::vector<nb::object> ordered_;  // The busy tests of the frameworks that this call comes after
};

}  // namespace crosskern::python
