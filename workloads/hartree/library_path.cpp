#include "workloads/hartree/library_path.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "crosskern/error.hpp"
#include "runtime/fft.hpp"
#include "workloads/hartree/axis_order.hpp"
#include "workloads/hartree/reduction.hpp"

namespace crosskern::hartree {
namespace {

template <class Real>
class LibraryPath final : public Path<Real> {
 public:
  LibraryPath(Context& context, const Problem& problem, const seam::FftShape& shape,
              const std::string& library)
      : reduction_{context, problem.cell, problem.mesh, Scheme::streaming, problem.physics},
        fft_{context, shape, library} {}

  [[nodiscard]] std::string name() const override { return fft_.library(); }
  [[nodiscard]] bool takes_parts() const override { return false; }

  void set_cell(const Problem& problem) override {
    reduction_.set_cell(problem.cell, problem.physics);
  }
  void forward(BufferView<const Real> density, BufferView<Real> spectrum, Planes) override {
    fft_.forward(density.raw(), spectrum.raw());
  }
  void reduce(BufferView<Real> spectrum) override { reduction_.run(spectrum); }
  void inverse(BufferView<Real> spectrum, BufferView<Real> potential, Planes) override {
    fft_.inverse(spectrum.raw(), potential.raw());
  }
  HartreeResult result() override { return reduction_.result(); }

 private:
  Reduction<Real> reduction_;
  detail::Fft fft_;
};

template <class Real>
class LibraryConvolution final : public Path<Real> {
 public:
  LibraryConvolution(Context& context, const Convolution<Real>& convolution,
                     const std::string& library)
      : context_{context},
        passes_{convolution.passes},
        shape_{convolution.shape.mesh, Layout::padded, convolution.shape.is_double,
               convolution.box.tune},
        slots_{Box<Real>::extents_of({shape_.spectrum_row(), shape_.mesh[1], shape_.mesh[2]},
                                     Layout::dense)},
        voxel_{convolution.voxel},
        table_{convolution.table()},
        fft_{context, shape_, library},
        convolve_{passes_.program().kernel("hartree_box_convolve")},
        factors_{context, convolution.table_size()},
        wide_{context, shape_.real_row() * shape_.rows()},
        totals_{context, passes_.program(), 1, passes_.shape_of(slots_).groups.x} {
    convolution.fill_table([&](BufferView<const Real> octant, const Table<Real>& table) {
      LibraryConvolution::forward(octant, {}, {});
      use(table);
    });
  }

  [[nodiscard]] std::string name() const override { return fft_.library(); }
  [[nodiscard]] bool takes_parts() const override { return false; }
  [[nodiscard]] bool needs_work_array() const override { return false; }
  void set_cell(const Problem& /*problem*/) override {}

  void forward(BufferView<const Real> density, BufferView<Real> /*spectrum*/, Planes) override {
    passes_.embed(density, {}, wide_.view(), shape_);
    fft_.forward(wide_.raw(), wide_.raw());
  }
  void reduce(BufferView<Real> /*spectrum*/) override {
    use(table_);
    totals_.finish();
  }
  void inverse(BufferView<Real> /*spectrum*/, BufferView<Real> potential, Planes) override {
    fft_.inverse(wide_.raw(), wide_.raw());
    passes_.crop(wide_.view(), shape_, {}, potential);
  }
  HartreeResult result() override { return totals_.read(voxel_, 1); }

 private:
  void use(const Table<Real>& table) {
    context_.queue().launch(convolve_, passes_.shape_of(slots_), wide_, factors_, totals_.results(),
                            slots_, table);
  }

  Context context_;
  Box<Real>& passes_;
  seam::FftShape shape_;
  typename Box<Real>::Extents slots_;
  long double voxel_;
  Table<Real> table_;
  detail::Fft fft_;
  Kernel convolve_;
  Buffer<Real> factors_;
  Buffer<Real> wide_;
  Totals<Real> totals_;
};

}  // namespace

template <class Real>
std::unique_ptr<Path<Real>> library_path(Context& context, const Convolution<Real>& convolution,
                                         const std::string& library) {
  return std::make_unique<LibraryConvolution<Real>>(context, convolution, library);
}

template <class Real>
std::unique_ptr<Path<Real>> library_path(Context& context, const Problem& problem,
                                         const seam::FftShape& shape, const std::string& library) {
  try {
    return std::make_unique<LibraryPath<Real>>(context, problem, shape, library);
  } catch (const Unsupported& refusal) {
    if (problem.axis_order == AxisOrder::zyx) throw;
    throw Unsupported{fmt::format(
        "{} (a library counts axes from the fastest; along the cell's vectors the mesh is {})",
        refusal.what(), fmt::join(reordered(problem.mesh, problem.axis_order), " x "))};
  }
}

template std::unique_ptr<Path<float>> library_path(Context&, const Problem&, const seam::FftShape&,
                                                   const std::string&);
template std::unique_ptr<Path<double>> library_path(Context&, const Problem&, const seam::FftShape&,
                                                    const std::string&);
template std::unique_ptr<Path<float>> library_path(Context&, const Convolution<float>&,
                                                   const std::string&);
template std::unique_ptr<Path<double>> library_path(Context&, const Convolution<double>&,
                                                    const std::string&);

}  // namespace crosskern::hartree
