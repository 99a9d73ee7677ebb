#include "workloads/hartree/distributed/library_part.hpp"

#include <optional>

#include "runtime/fft.hpp"
#include "workloads/hartree/cpu/hartree_parts.hpp"
#include "workloads/hartree/totals.hpp"

namespace crosskern::hartree {
namespace {

template <class Real>
class LibraryPart final : public Path<Real> {
 public:
  LibraryPart(Context& context, const Problem& problem, const Portion<Real>& portion,
              const std::string& library)
      : context_{context},
        portion_{portion},
        rows_{{problem.mesh[2], 1, 2 * portion.part.most_lines},
              Layout::padded,
              portion.shape.is_double,
              portion.planes.tune,
              true},
        program_{parts_program<Real>(context)},
        transpose_{program_.kernel("hartree_parts_transpose")},
        apply_{program_.kernel("hartree_parts_apply")},
        groups_{groups_for(portion.part.most_lines * rows_.spectrum_row(),
                           program_.group_size * Kernels::ROUNDS)},
        totals_{context, reduction_program<Real>(context, problem.physics).program,
                sums_for(problem.physics.boundary), groups_},
        lattice_{problem.cell, problem.mesh},
        name_{library} {
    if (portion.planes.mesh[2] > 0)
      name_ = plane_fft_.emplace(context, portion.planes, library).library();
    if (problem.mesh[2] > 1) name_ = row_fft_.emplace(context, rows_, library).library();
    LibraryPart::set_cell(problem);
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] bool takes_parts() const override { return false; }

  void set_cell(const Problem& problem) override {
    lattice_ = {problem.cell, problem.mesh};
    spectrum_ = describe_spectrum<Real>(lattice_, problem.mesh, problem.physics);
  }

  void forward(BufferView<const Real> density, BufferView<Real> spectrum, Planes) override {
    plane_fft_->forward(density.raw(), spectrum.raw());
  }

  // The library's plan is for the most lines that any cell gives. The spare rows are zeros.
  void reduce(BufferView<Real> lines) override {
    const auto& kept = portion_.lines;
    const auto work = portion_.work;
    const std::size_t rows = 2 * kept.count();
    const std::size_t planes = portion_.part.planes;
    const std::size_t pitch = rows_.spectrum_row();
    transpose(lines, work,
              {.rows = rows_.mesh[2],
               .columns = rows_.mesh[0],
               .present_rows = rows,
               .present_columns = planes,
               .from_pitch = rows,
               .to_pitch = rows_.real_row(),
               .row_roll = 0,
               .column_roll = kept.roll});
    if (row_fft_) row_fft_->forward(work.raw(), work.raw());
    const typename Kernels::OwnLines own{.first_line = kept.first(),
                                         .pairs = kept.count() * pitch,
                                         .pitch = pitch,
                                         .pitch_reciprocal = ~Unsigned64{0} / pitch,
                                         .groups = groups_};
    context_.queue().launch(apply_, {{groups_}, {program_.group_size}}, work, totals_.results(),
                            kept.order(), spectrum_, own);
    totals_.finish();
    if (row_fft_) row_fft_->inverse(work.raw(), work.raw());
    transpose(work, lines,
              {.rows = planes,
               .columns = rows,
               .present_rows = planes,
               .present_columns = rows,
               .from_pitch = rows_.real_row(),
               .to_pitch = rows,
               .row_roll = planes - kept.roll,
               .column_roll = 0});
  }

  void inverse(BufferView<Real> spectrum, BufferView<Real> potential, Planes) override {
    plane_fft_->inverse(spectrum.raw(), potential.raw());
  }

  HartreeResult result() override { return totals_.read(lattice_); }

 private:
  using Kernels = cpu_kernels::HartreeParts<Real>;

  static std::size_t groups_for(std::size_t count, std::size_t each) {
    return (count + each - 1) / each;
  }

  void transpose(BufferView<const Real> from, BufferView<Real> to,
                 const typename Kernels::Transposition& shape) {
    const std::size_t tiles =
        groups_for(shape.rows, Kernels::TILE_SIDE) * groups_for(shape.columns, Kernels::TILE_SIDE);
    context_.queue().launch(transpose_, {{tiles}, {program_.group_size}}, from, to, shape);
  }

  Context context_;
  Portion<Real> portion_;
  seam::FftShape rows_;  // Two for each line
  detail::FittedProgram program_;
  Kernel transpose_;
  Kernel apply_;
  std::size_t groups_;
  Totals<Real> totals_;
  Lattice lattice_;
  Spectrum<Real> spectrum_{};
  std::string name_;
  std::optional<detail::Fft> plane_fft_;
  std::optional<detail::Fft> row_fft_;
};

}  // namespace

template <class Real>
detail::FittedProgram parts_program(Context& context) {
  return kernels::load(context, "hartree_parts",
                       std::is_same_v<Real, double> ? "DOUBLE_PRECISION+ANY_PHYSICS"
                                                    : "SINGLE_PRECISION+ANY_PHYSICS",
                       cpu_kernels::hartree_parts<Real>());
}

template <class Real>
std::unique_ptr<Path<Real>> library_path(Context& context, const Problem& problem,
                                         const Portion<Real>& portion, const std::string& library) {
  return std::make_unique<LibraryPart<Real>>(context, problem, portion, library);
}

template detail::FittedProgram parts_program<float>(Context&);
template detail::FittedProgram parts_program<double>(Context&);
template std::unique_ptr<Path<float>> library_path(Context&, const Problem&, const Portion<float>&,
                                                   const std::string&);
template std::unique_ptr<Path<double>> library_path(Context&, const Problem&,
                                                    const Portion<double>&, const std::string&);

}  // namespace crosskern::hartree
