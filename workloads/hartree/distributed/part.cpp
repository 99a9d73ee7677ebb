#include "workloads/hartree/distributed/part.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "crosskern/error.hpp"
#include "runtime/memory.hpp"
#include "workloads/hartree/choice.hpp"
#include "workloads/hartree/cpu/hartree_parts.hpp"
#include "workloads/hartree/distributed/library_part.hpp"

namespace crosskern::hartree {
namespace {

std::size_t count_of(Planes planes) { return planes.end - planes.begin; }

template <class Real>
BufferView<Real> start_of(Buffer<Real>& buffer, std::size_t count) {
  return BufferView<Real>{{buffer.native(), count * sizeof(Real), buffer.raw().owner}};
}

}  // namespace

// VkFFT has no real transform of length 1. Dense planes are the same with such an axis put second.
Problem shared_problem(const HartreeOptions& options) {
  auto problem = periodic_problem(options);
  if (problem.layout == Layout::dense && problem.mesh[0] == 1) {
    std::swap(problem.mesh[0], problem.mesh[1]);
    std::swap(problem.cell[0], problem.cell[1]);
  }
  return problem;
}

template <class Real>
Part<Real>::Part(Context& context, detail::Exchange& exchange, const HartreeOptions& options,
                 std::span<const Planes> slabs, bool staged)
    : context_{context},
      slabs_{slabs},
      problem_{shared_problem(options)},
      wanted_fft_{options.fft},
      part_{options.mesh[2], KeptLines::most_for(problem_.mesh, slabs.size())},
      is_embedded_{options.boundary != Boundary::periodic && problem_.layout == Layout::padded},
      size_{seam::FftShape{options.mesh, options.layout}.real_row() * options.mesh[1] *
            count_of(slabs[exchange.rank()])},
      planes_{{problem_.mesh[0], problem_.mesh[1], count_of(slabs[exchange.rank()])},
              problem_.layout,
              std::is_same_v<Real, double>,
              options.tune,
              true},
      blocks_{context, exchange, staged} {
  allocate(options.mesh);
  lines_.emplace(context, problem_.mesh, exchange.rank(), slabs.size());
  choose(problem_);
  const auto program = parts_program<Real>(context);
  group_size_ = program.group_size;
  deal_ = program.kernel("hartree_parts_deal");
  if (size_ > 0 && (options.boundary != Boundary::periodic || options.dipole_correction)) {
    box_.emplace(context, options, slabs[exchange.rank()]);
  }
  set_cell(problem_);
}

template <class Real>
void Part<Real>::allocate(const Mesh& mesh) {
  const std::size_t of_a_plane = 2 * planes_.spectrum_row() * planes_.mesh[1];
  const std::size_t of_planes = of_a_plane * planes_.mesh[2];
  const std::size_t of_lines = 2 * part_.most_lines * part_.planes;
  const auto what = fmt::format("this rank's part of the mesh {}", fmt::join(mesh, " x "));
  const std::size_t first = std::max(of_planes, of_lines);
  if (std::max(first, of_a_plane) / 2 > std::numeric_limits<int>::max()) {
    throw Unsupported{what +
                      " has 2^31 complex values or more, which MPI cannot count; share it "
                      "among more ranks"};
  }
  const std::size_t second = std::max(first, 4 * part_.most_lines * (problem_.mesh[2] / 2 + 1));
  detail::check_capacity(context_, static_cast<double>(second * sizeof(Real)),
                         static_cast<double>((first + second) * sizeof(Real)), what);
  first_ = Buffer<Real>{context_, first};
  second_ = Buffer<Real>{context_, second};
  plane_side_.device = second_.view();
  line_side_.device = first_.view();
  for (auto* const side : {&plane_side_, &line_side_}) {
    side->blocks.resize(slabs_.size());
    side->staged.resize(slabs_.size());
  }
}

template <class Real>
void Part<Real>::choose(const Problem& problem) {
  const Portion<Real> portion{
      {problem.mesh, problem.layout, planes_.is_double}, planes_, part_, *lines_, second_.view()};
  auto path = choose_path(context_, problem, portion, wanted_fft_);
  fft_ = path->name();
  path_ = std::move(path);
  problem_ = problem;
}

template <class Real>
void Part<Real>::set_cell(const Problem& problem) {
  if (fft_.starts_with("fused") && problem.physics.is_default() != problem_.physics.is_default()) {
    choose(problem);
  }
  path_->set_cell(problem);
  lines_->set_cell(problem);
  const std::size_t planes = planes_.mesh[2];
  for (std::size_t other = 0; other < slabs_.size(); ++other) {
    plane_side_.blocks[other] = {lines_->first_of(other) * planes,
                                 lines_->count_of(other) * planes};
    line_side_.blocks[other] = {slabs_[other].begin * lines_->count(),
                                count_of(slabs_[other]) * lines_->count()};
  }
}

template <class Real>
const Profile* Part<Real>::take(Array<const Real> density) {
  if (size_ == 0) return nullptr;
  auto& queue = context_.queue();
  density_ = detail::aligned_view(context_, density);
  if (density_.size() == 0) {
    density.on_device() ? queue.copy(density.device(), spare())
                        : queue.upload_async(density.host(), spare());
    density_ = spare();
  }
  if (!box_) return nullptr;
  box_->survey(density_);
  return &box_->profile();
}

template <class Real>
void Part<Real>::forward(const Mesh& corner) {
  corner_ = corner;
  lines_->roll = corner[2];
  if (size_ > 0) {
    context_.measure(Phase::execute, [&] {
      if (is_embedded_) {
        // The third axis is rolled later, when each of its lines is on one process.
        box_->embed(density_, {corner[0], corner[1], 0}, first_.view(), planes_);
      } else if (is_in_place()) {
        context_.queue().copy(density_, first_);
      }
      path_->forward(is_in_place() ? first_.view() : density_, first_.view(), {0, planes_.mesh[2]});
      deal(false);
    });
  }
  blocks_.prepare(plane_side_, line_side_);
  context_.queue().finish();
}

template <class Real>
HartreeResult Part<Real>::solve_lines() {
  context_.measure(Phase::execute, [&] { path_->reduce(first_.view()); });
  blocks_.prepare(line_side_, plane_side_);
  auto result = path_->result();
  context_.queue().finish();
  return result;
}

template <class Real>
void Part<Real>::inverse(Array<Real> potential, const std::optional<DipoleCorrection>& correction) {
  if (size_ == 0) return;
  auto& queue = context_.queue();
  const auto direct = detail::aligned_view(context_, potential);
  const auto target = direct.size() > 0 ? direct : spare();
  context_.measure(Phase::execute, [&] {
    deal(true);
    path_->inverse(first_.view(), is_in_place() ? first_.view() : target, {0, planes_.mesh[2]});
    if (is_embedded_) {
      box_->crop(first_.view(), planes_, {corner_[0], corner_[1], 0}, target);
    } else if (is_in_place()) {
      queue.copy(start_of(first_, size_), target);
    }
    if (correction) box_->correct(target, *correction);
  });
  if (direct.size() == 0) {
    potential.on_device() ? queue.copy(target, potential.device())
                          : queue.download(target, potential.host());
  }
  queue.finish();
}

template <class Real>
void Part<Real>::deal(bool back) {
  using Kernels = cpu_kernels::HartreeParts<Real>;
  // A library's inverse reads every line, so it needs zeros in those that are not kept.
  const std::size_t lines = back && !path_->takes_parts() ? lines_->order().size() : lines_->kept();
  const typename Kernels::Deal deal{.planes = planes_.mesh[2],
                                    .slots = lines_->order().size(),
                                    .kept = lines_->kept(),
                                    .lines = lines,
                                    .share = lines_->share(),
                                    .share_reciprocal = ~Unsigned64{0} / lines_->share(),
                                    .groups = (lines + group_size_ - 1) / group_size_};
  const std::size_t layers = (deal.planes + Kernels::ROUNDS - 1) / Kernels::ROUNDS;
  context_.queue().launch(deal_, {{layers * deal.groups}, {group_size_}}, first_, second_,
                          lines_->order(), deal, back ? 1 : 0);
}

/// Whether the planes are transformed within the first buffer.
template <class Real>
bool Part<Real>::is_in_place() const {
  return is_embedded_ || (planes_.in_place() && !path_->takes_parts());
}

/// A device buffer that replaces an array which the device cannot work on.
template <class Real>
BufferView<Real> Part<Real>::spare() {
  return start_of(is_in_place() && !is_embedded_ ? first_ : second_, size_);
}

/// The array itself, if kernels and libraries can work on it.
template class Part<float>;
template class Part<double>;

}  // namespace crosskern::hartree
