// The order of local steps and exchanges, and the checks that all processes mean the same problem.
#include "workloads/hartree/distributed/solver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "backends/nvtx/range.hpp"
#include "crosskern/error.hpp"
#include "runtime/memory.hpp"
#include "workloads/hartree/distributed/part.hpp"
#include "workloads/hartree/periodic.hpp"

namespace crosskern::detail {
namespace {

using hartree::Planes;

/// A row of numbers from each process. The others add zeros to it, so all see the same bits.
class Table {
 public:
  static constexpr std::size_t width = 11;
  using Row = std::array<double, width>;

  explicit Table(Exchange& exchange) : exchange_{exchange}, values_(exchange.ranks() * width) {}

  void share(const Row& own) {
    std::ranges::fill(values_, 0);
    std::ranges::copy(own, &values_[exchange_.rank() * width]);
    exchange_.add(values_);
  }

  [[nodiscard]] double at(std::size_t rank, std::size_t column) const {
    return values_[rank * width + column];
  }

  /// In the order of the ranks.
  [[nodiscard]] double total(std::size_t column) const {
    double sum = 0;
    for (std::size_t rank = 0; rank < exchange_.ranks(); ++rank) sum += at(rank, column);
    return sum;
  }

  void require_same(std::size_t begin, std::size_t end, const char* what) const {
    for (std::size_t rank = 1; rank < exchange_.ranks(); ++rank) {
      for (std::size_t column = begin; column < end; ++column) {
        if (at(rank, column) == at(0, column)) continue;
        throw InputError{
            fmt::format("ranks 0 and {} differ in {}, which must be the same on all", rank, what)};
      }
    }
  }

 private:
  Exchange& exchange_;
  std::vector<double> values_;
};

/// A row with the matrix in its first nine columns.
Table::Row row_of(const Matrix3& matrix) {
  Table::Row row{};
  for (std::size_t at = 0; at < 9; ++at) row.at(at) = matrix.at(at / 3).at(at % 3);
  return row;
}

/// Throws InputError unless each plane is in one slab.
void require_tiling(const std::vector<Planes>& slabs, std::size_t planes) {
  std::vector<std::size_t> order(slabs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t at) { return std::pair{slabs[at].begin, at}; });
  std::size_t next = 0;
  std::size_t last_rank = 0;
  for (const std::size_t rank : order) {
    if (slabs[rank].begin == slabs[rank].end) continue;
    if (slabs[rank].begin > next) break;
    if (slabs[rank].begin < next) {
      throw InputError{
          fmt::format("the slabs of ranks {} and {} both hold plane {}, counted from 0", last_rank,
                      rank, slabs[rank].begin)};
    }
    next = slabs[rank].end;
    last_rank = rank;
  }
  if (next < planes) {
    throw InputError{fmt::format("no rank's slab holds plane {}, counted from 0", next)};
  }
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
        own_{own},
        geometry_{options},
        table_{exchange},
        slabs_(exchange.ranks()) {
    hartree::check_precision<Real>(context.device());
    if (options.fft.starts_with("fused")) {
      throw Unsupported{"the fused path needs the whole mesh on one device; use auto or a library"};
    }
    const std::size_t all = options.mesh[2];
    if (own.planes == 0) own_.first_plane = 0;
    if (own.planes > all || own_.first_plane > all - own.planes) {
      throw InputError{
          fmt::format("a slab of {} planes from plane {}, counted from 0, does not fit the mesh {}",
                      own.planes, own.first_plane, fmt::join(options.mesh, " x "))};
    }
    if (options.boundary != Boundary::periodic || options.dipole_correction) {
      profile_.emplace(options);
    }
  }

  void join() {
    const auto number = [](auto value) { return static_cast<double>(value); };
    const auto& o = options_;
    table_.share({number(o.mesh[0]), number(o.mesh[1]), number(o.mesh[2]), sizeof(Real),
                  number(o.layout), number(o.boundary), o.cutoff ? number(*o.cutoff) : -1,
                  number(o.dipole_correction), number(o.recentre), number(own_.first_plane),
                  number(own_.planes)});
    table_.require_same(0, 3, "the mesh");
    table_.require_same(3, 4, "the precision");
    table_.require_same(4, 5, "the layout");
    table_.require_same(5, 9, "the boundary, the cutoff, the dipole correction or recentring");
    for (std::size_t rank = 0; rank < slabs_.size(); ++rank) {
      slabs_[rank].begin = static_cast<std::size_t>(table_.at(rank, 9));
      slabs_[rank].end = slabs_[rank].begin + static_cast<std::size_t>(table_.at(rank, 10));
    }
    require_same_cell(o.cell);
    exchange_.together(Call::create, [&] {
      require_tiling(slabs_, o.mesh[2]);
      part_ = make_part(geometry_);
    });
  }

  HartreeResult solve(Array<const Real> density, Array<Real> potential) {
    const hartree::Profile* profile = nullptr;
    step([&] {
      check("the density", density);
      check("the potential", potential);
      if (size() > 0 && overlap(density, potential) == Overlap::partial) {
        throw InputError{"the density and the potential overlap, without being the same array"};
      }
      profile = part_->take(density);
      if (!profile_) part_->forward({});
    });
    Mesh corner{};
    if (profile_) {
      add_up(profile, *profile_);
      corner = hartree::corner_for(*profile_, options_);
      step([&] { part_->forward(corner); });
    }
    send(part_->plane_side(), part_->line_side());
    HartreeResult result;
    step([&] { result = part_->solve_lines(geometry_); });

    // All have the same sums from here on, and so refuse a density together.
    result = hartree::require_finite(add_up(result));
    result.cutoff = geometry_.problem.physics.cutoff;
    result.corner = corner;
    std::optional<hartree::DipoleCorrection> correction;
    if (profile_ && options_.dipole_correction)
      correction.emplace(*profile_, options_).add_to(result);

    send(part_->line_side(), part_->plane_side());
    step([&] {
      part_->inverse(potential, correction);
      if (!profile_) return;
      if (const auto warning = hartree::misfit(*profile_, options_, corner))
        result.warnings = {*warning};
    });
    return result;
  }

  void set_cell(const Matrix3& cell) {
    std::optional<hartree::Geometry<Real>> geometry;
    std::unique_ptr<hartree::Part<Real>> part;
    exchange_.together(Call::set_cell, [&] {
      auto options = options_;
      options.cell = cell;
      geometry.emplace(options);
      if (geometry->problem.mesh != geometry_.problem.mesh) part = make_part(*geometry);
    });
    require_same_cell(cell);
    if (part) part_ = std::move(part);
    geometry_ = *geometry;
    options_.cell = cell;
  }

  [[nodiscard]] std::size_t size() const {
    return seam::FftShape{options_.mesh, options_.layout}.real_row() * options_.mesh[1] *
           own_.planes;
  }

 private:
  template <class Work>
  void step(Work work) {
    exchange_.together(Call::solve, [&] { with_host_arrays(context_.queue(), work); });
  }

  void send(const hartree::Side& from, const hartree::Side& to) {
    const seam::Range range{"exchange"};
    exchange_.all_to_all(from.values, from.blocks, to.values, to.blocks, 2 * sizeof(Real));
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

  auto make_part(const hartree::Geometry<Real>& geometry) {
    return std::make_unique<hartree::Part<Real>>(context_, options_, geometry, slabs_,
                                                 exchange_.rank(), own_.staged);
  }

  template <class T>
  void check(const char* what, const Array<T>& array) const {
    check_owner(context_, array.device().raw(), what);
    if (array.size() == size()) return;
    throw InputError{fmt::format("{} has {} values, and a {} slab of {} x {} x {} needs {}", what,
                                 array.size(),
                                 options_.layout == Layout::padded ? "padded" : "dense",
                                 options_.mesh[0], options_.mesh[1], own_.planes, size())};
  }

  Context context_;
  Exchange& exchange_;
  HartreeOptions options_;
  DistributedOptions own_;
  hartree::Geometry<Real> geometry_;
  Table table_;
  std::vector<Planes> slabs_;
  std::optional<hartree::Profile> profile_;  // The whole mesh's sums, if the options need them
  std::unique_ptr<hartree::Part<Real>> part_;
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

template class DistributedSolver<float>;
template class DistributedSolver<double>;

}  // namespace crosskern::detail
