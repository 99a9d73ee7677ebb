#pragma once
// A workload with its data and its reference. All contenders share one, and so the same host
// arrays.

#include <cstddef>
#include <memory>
#include <string>

#include "bench/compare/check.hpp"
#include "bench/compare/contender.hpp"
#include "bench/compare/task.hpp"
#include "compare/results/record.hpp"

namespace crosskern::bench {

/// One contender's solver. Only `run` is timed; the others act on resident or pinned data.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  /// One call, finished on return.
  virtual void run() = 0;

  /// Whether copies and kernels run side by side when timing is off.
  [[nodiscard]] virtual bool overlaps() const { return false; }

  /// Brings back an input that `run` overwrites.
  virtual void restore() {}
  [[nodiscard]] virtual bool overwrites_input() const { return false; }

  /// Copy the problem's outputs to the job's own arrays, and back.
  virtual void upload_outputs() = 0;
  virtual void download_outputs() = 0;
};

/// In bytes, as doubles so that no size overflows.
struct Footprint {
  double host = 0;     ///< The problem's arrays and its reference
  double device = 0;   ///< One contender's arrays and work space
  double largest = 0;  ///< The largest of those
};

class Problem {
 public:
  Problem() = default;
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  virtual ~Problem() = default;

  [[nodiscard]] virtual std::string description() const = 0;
  [[nodiscard]] virtual Parameters parameters() const = 0;
  [[nodiscard]] virtual Footprint footprint(Scenario scenario) const = 0;

  /// Of a call's inputs and outputs.
  [[nodiscard]] virtual std::size_t bytes() const = 0;

  /// Makes the inputs, starting no driver. The functions below need them.
  virtual void prepare() = 0;

  virtual std::unique_ptr<Job> start(Context& context, const Contender& contender,
                                     bool resident) = 0;

  /// Fills the outputs with NaN, so that a cell that nothing writes is wrong. The first call makes
  /// them, and must precede `start`.
  virtual void poison() = 0;

  [[nodiscard]] virtual Check check() = 0;
};

/// These throw InputError for a bad file. A grid's values and synthetic data wait for `prepare`.
std::unique_ptr<Problem> make_hartree_problem(const Task& task);
std::unique_ptr<Problem> make_reduction_problem(const Task& task);
std::unique_ptr<Problem> make_mxdefm_problem(const Task& task);
std::unique_ptr<Problem> make_step_problem(const Task& task);

inline std::unique_ptr<Problem> make_problem(const Task& task) {
  if (task.workload == Workload::hartree) return make_hartree_problem(task);
  if (task.workload == Workload::mxdefm) return make_mxdefm_problem(task);
  if (task.workload == Workload::turbulence) return make_step_problem(task);
  return make_reduction_problem(task);
}

inline double points_in(const Mesh& size) {
  return static_cast<double>(size[0]) * static_cast<double>(size[1]) * static_cast<double>(size[2]);
}

}  // namespace crosskern::bench
