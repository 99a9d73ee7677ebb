// The order of local steps and exchanges, and the checks that all processes mean the same problem.
#include "workloads/hartree/distributed/solver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "crosskern/error.hpp"
#include "runtime/memory.hpp"
#include "workloads/hartree/distributed/part.hpp"
#include "workloads/hartree/distributed/regrouping.hpp"
#include "workloads/hartree/distributed/table.hpp"
#include "workloads/hartree/periodic.hpp"

namespace crosskern::detail {
namespace {

using hartree::RankTable;
using hartree::Region;

/// A row with the matrix in its first nine columns.
RankTable::Row row_of(const Matrix3& matrix) {
  RankTable::Row row{};
  for (std::size_t at = 0; at < 9; ++at) row.at(at) = matrix.at(at / 3).at(at % 3);
  return row;
}

}  // namespace

template <class Real>
class [[gnu::visibility("hidden")]] DistributedSolver<Real>::Implementation {
 public:
  /// Checks what a process can check by itself.
  Implementation(Context & context, Exchange & exchange, const HartreeOptions& options,
                 const DistributedOptions& own)
      : context_{context},
        exchange_{exchange},
        options_{options},
        staged_{own.staged},
        problem_{hartree::shared_problem(options)},
        table_{exchange},
        own_{hartree::checked_region({own.first, own.count}, options)},
        boxes_(exchange.ranks()) {
    hartree::check_precision<Real>(context.device());
    if (options.axis_order != AxisOrder::zyx) {
      throw Unsupported{"the MPI solver takes only arrays whose first axis is the fastest"};
    }
    // A cell with a NaN would otherwise be reported as differing between the ranks.
    static_cast<void>(hartree::Lattice{options.cell, options.mesh});
    if (options.boundary != Boundary::periodic || options.dipole_correction) {
      profile_.emplace(options);
    }
  }

  void join() {
    const auto number = [](auto value) { return static_cast<double>(value); };
    const auto& o = options_;
    table_.share({number(o.mesh[0]), number(o.mesh[1]), number(o.mesh[2]), sizeof(Real),
                  number(o.layout), number(o.boundary), o.cutoff ? number(*o.cutoff) : -1,
                  number(o.dipole_correction), number(o.recentre)});
    table_.require_same(0, 3, "the mesh");
    table_.require_same(3, 4, "the precision");
    table_.require_same(4, 5, "the layout");
    table_.require_same(5, 9, "the boundary, the cutoff, the dipole correction or recentring");
    require_same_cell(o.cell);
    share_boxes();
    exchange_.together(Call::create, [&] { require_tiling(boxes_, exchange_.rank(), o.mesh); });
    exchange_.together(Call::create, [&] {
      if (boxes_.size() == 1) {
        whole_.emplace(context_, o);
        return;
      }
      slabs_ = slabs_for(boxes_, o.mesh);
      part_ = make_part(o);
      if (!std::ranges::all_of(boxes_, [&](const Region& box) { return box.is_slab_of(o.mesh); })) {
        regrouping_.emplace(context_, exchange_, o, boxes_, slabs_);
      }
    });
    if (part_) part_->connect();
  }

  HartreeResult solve(Array<const Real> density, Array<Real> potential) {
    HartreeResult result;
    step([&] {
      check("the density", density);
      check("the potential", potential);
      if (size() > 0 && overlap(density, potential) == Overlap::partial) {
        throw InputError{"the density and the potential overlap, without being the same array"};
      }
      if (whole_) result = whole_->solve(density, potential);
      if (regrouping_) regrouping_->take(density, potential);
    });
    if (whole_) return result;
    // After any rank's failure, no copy may be left to write a block that two ranks share.
    return with_host_arrays(context_.queue(), [&] {
      if (!regrouping_) return solve_slabs(density, potential);
      const auto slab = regrouping_->to_slabs();
      auto solved = solve_slabs(slab, slab);
      regrouping_->to_boxes();
      return solved;
    });
  }

  void set_cell(const Matrix3& cell) {
    auto options = options_;
    options.cell = cell;
    auto problem = problem_;
    std::unique_ptr<hartree::Part<Real>> part;
    exchange_.together(Call::set_cell, [&] {
      if (whole_) return whole_->set_cell(cell);
      problem = hartree::shared_problem(options);
      if (problem.mesh == problem_.mesh) {
        part_has_cell_ = false;
        part_->set_cell(problem);
      } else {
        part = make_part(options);
      }
    });
    require_same_cell(cell);
    if (part) {
      part->connect();
      part_ = std::move(part);
    }
    part_has_cell_ = true;
    problem_ = problem;
    options_.cell = cell;
  }

  [[nodiscard]] std::size_t size() const {
    if (own_.points() == 0) return 0;
    return seam::FftShape{own_.count, options_.layout}.real_row() * own_.count[1] * own_.count[2];
  }

  [[nodiscard]] const std::string& fft() const { return whole_ ? whole_->fft() : part_->fft(); }

 private:
  HartreeResult solve_slabs(Array<const Real> density, Array<Real> potential) {
    const hartree::Profile* profile = nullptr;
    step([&] {
      if (!part_has_cell_) part_->set_cell(problem_);
      part_has_cell_ = true;
      profile = part_->take(density);
      if (!profile_) part_->forward({});
    });
    Mesh corner{};
    if (profile_) {
      add_up(profile, *profile_);
      step([&] {
        corner = hartree::corner_for(*profile_, options_);
        part_->forward(corner);
      });
    }
    part_->send_to_lines();
    HartreeResult result;
    step([&] { result = part_->solve_lines(); });

    // All have the same sums from here on, and so refuse a density together.
    result = hartree::require_finite(add_up(result));
    result.cutoff = problem_.physics.cutoff;
    result.corner = corner;
    std::optional<hartree::DipoleCorrection> correction;
    if (profile_ && options_.dipole_correction)
      correction.emplace(*profile_, options_).add_to(result);

    part_->send_to_planes();
    step([&] {
      part_->inverse(potential, correction);
      if (!profile_) return;
      if (const auto warning = hartree::misfit(*profile_, options_, corner))
        result.warnings = {*warning};
    });
    return result;
  }

  template <class Work>
  void step(Work work) {
    exchange_.together(Call::solve, work);
  }

  void share_boxes() {
    RankTable::Row row{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      row.at(axis) = static_cast<double>(own_.first.at(axis));
      row.at(3 + axis) = static_cast<double>(own_.count.at(axis));
    }
    table_.share(row);
    for (std::size_t rank = 0; rank < boxes_.size(); ++rank) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        boxes_[rank].first.at(axis) = static_cast<std::size_t>(table_.at(rank, axis));
        boxes_[rank].count.at(axis) = static_cast<std::size_t>(table_.at(rank, 3 + axis));
      }
    }
  }

  /// `own` is null on a process that has no planes.
  void add_up(const hartree::Profile* own, hartree::Profile& all) {
    all.clear();
    if (own != nullptr) all = *own;
    exchange_.add({&all.on_faces, 1});
    exchange_.add(all.net);
    for (auto& sums : all.gross) {
      if (!sums.empty()) exchange_.add(sums);
    }
  }

  HartreeResult add_up(const HartreeResult& own) {
    auto row = row_of(own.stress.value_or(Matrix3{}));
    row[9] = own.charge;
    row[10] = own.energy;
    table_.share(row);
    HartreeResult all{.charge = table_.total(9), .energy = table_.total(10)};
    if (options_.boundary == Boundary::periodic) {
      auto& stress = all.stress.emplace();
      for (std::size_t at = 0; at < 9; ++at) stress.at(at / 3).at(at % 3) = table_.total(at);
    }
    return all;
  }

  void require_same_cell(const Matrix3& cell) {
    table_.share(row_of(cell));
    table_.require_same(0, 9, "the cell");
  }

  auto make_part(const HartreeOptions& options) {
    return std::make_unique<hartree::Part<Real>>(context_, exchange_, options, slabs_, staged_);
  }

  template <class T>
  void check(const char* what, const Array<T>& array) const {
    check_owner(context_, array.device().raw(), what);
    if (array.size() == size()) return;
    throw InputError{fmt::format("{} has {} values, and a {} {} of {} needs {}", what, array.size(),
                                 options_.layout == Layout::padded ? "padded" : "dense",
                                 own_.is_slab_of(options_.mesh) ? "slab" : "box",
                                 fmt::join(own_.count, " x "), size())};
  }

  Context context_;
  Exchange& exchange_;
  HartreeOptions options_;
  bool staged_;
  hartree::Problem problem_;
  RankTable table_;
  Region own_;
  std::vector<Region> boxes_;
  std::vector<hartree::Planes> slabs_;
  std::optional<hartree::Profile> profile_;   // The whole mesh's sums, if the options need them
  std::optional<HartreeSolver<Real>> whole_;  // A process that is alone has this, and no part
  std::unique_ptr<hartree::Part<Real>> part_;
  bool part_has_cell_ = true;                            // False after a set_cell that failed
  std::optional<hartree::Regrouping<Real>> regrouping_;  // Unless all boxes are slabs
};

template <class Real>
DistributedSolver<Real>::DistributedSolver(Context& context, Exchange& exchange,
                                           const HartreeOptions& options,
                                           const DistributedOptions& own) {
  exchange.together(Call::create, [&] {
    implementation_ = std::make_unique<Implementation>(context, exchange, options, own);
  });
  implementation_->join();
}

template <class Real>
DistributedSolver<Real>::~DistributedSolver() = default;

template <class Real>
HartreeResult DistributedSolver<Real>::solve(Array<const Real> density, Array<Real> potential) {
  return implementation_->solve(density, potential);
}

template <class Real>
void DistributedSolver<Real>::set_cell(const Matrix3& cell) {
  implementation_->set_cell(cell);
}

template <class Real>
std::size_t DistributedSolver<Real>::size() const {
  return implementation_->size();
}

template <class Real>
const std::string& DistributedSolver<Real>::fft() const {
  return implementation_->fft();
}

template class DistributedSolver<float>;
template class DistributedSolver<double>;

}  // namespace crosskern::detail
