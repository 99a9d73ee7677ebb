#pragma once
/// @file
/// The Hartree solver, which finds the electrostatic potential of an electron density.

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "crosskern/array.hpp"
#include "crosskern/context.hpp"
#include "crosskern/export.hpp"

namespace crosskern {

/// A 3 x 3 matrix, indexed by row and then by column.
using Matrix3 = std::array<std::array<double, 3>, 3>;

/// The numbers of points N1, N2 and N3 along the three cell vectors, or the indices of one point.
using Mesh = std::array<std::size_t, 3>;

/// The order of an array's indices, as C and NumPy write them: the last runs fastest in memory. The
/// letters x, y and z stand for the first, second and third cell vectors.
enum class AxisOrder {
  zyx,  ///< The shape is (N3, N2, N1), which is Fortran's (N1, N2, N3), as in SIESTA.
  xyz,  ///< The shape is (N1, N2, N3), as in PySCF and ASE.
};

/// The length of an array's rows, which run along the fastest axis.
enum class Layout {
  dense,  ///< A row has N1 values, as Fortran and NumPy hold them.

  /// A row has 2 floor(N1 / 2) + 2 values, which spares every path a work array. The padding is
  /// ignored on entry and undefined on return.
  padded,
};

/// What surrounds the cell.
enum class Boundary {
  /// The cell repeats along all three vectors, and a uniform background cancels any net charge.
  periodic,

  /// The cell repeats along the first two vectors.
  ///
  /// The third vector crosses a vacuum, and must be normal to the others to within a cosine of
  /// 1e-5. The slab may lie anywhere along it, and wrap round. The solver takes the cell to begin
  /// in the middle of the widest vacuum, at HartreeResult::corner, and doubles it with zeros in a
  /// work array. The potential is then exact everywhere, the vacuum included, and the slab's two
  /// sides meet at that corner. The energy of a charged slab can be negative.
  slab,

  /// The box is alone in empty space.
  ///
  /// The result is that of a periodic solve on a mesh padded with zeros. Let R be the box's longest
  /// diagonal. An axis of N points and height h is padded to the first length from N (1 + R / h) on
  /// that is a product of 2, 3, 5 and 7, and even on the first axis. The cutoff sphere is that of
  /// this padded mesh, and your arrays keep their size.
  ///
  /// The solver uses the padded mesh only in its set-up, to find a point charge's potential. Each
  /// solve convolves the density with that potential, on a mesh of twice the box's lengths, rounded
  /// up where N has a prime factor above 13. In multiples of the density's size, the device needs:
  /// - For the spectrum, 4 on the fused path, or 8 and the library's own memory.
  /// - For the convolution's factors, 1 if the cell's vectors are at right angles, and otherwise 4.
  /// - Before those, for the set-up, the padded mesh and as much as the factors. The padded mesh
  ///   takes over 20, and far more for a flat or long box.
  ///
  /// The set-up frees the pool's idle device memory.
  isolated,
};

/// The problem that a HartreeSolver solves, and its method. `cell` and `mesh` are required.
struct HartreeOptions {
  /// The cell, with one vector in each row, in Bohr. It may have any shape and either handedness.
  ///
  /// A cell is sheared if another choice of steps between the same mesh points makes one step less
  /// than half as long. It then gives the result of that reduced basis. Only a periodic cell with
  /// `cutoff = true` keeps its own basis, as in SIESTA.
  Matrix3 cell{};

  Mesh mesh{};  ///< The points along each cell vector. Odd and prime sizes are allowed.
  Layout layout = Layout::dense;  ///< The length of the rows of the density and the potential.

  /// The path, which is the code that does the Fourier transforms.
  ///
  /// - "fused" is the library's own kernels on CUDA and OpenCL, for any cell and physics. N3 must
  ///   have no prime factor above 13, and a line of it must fit in 48 KiB of local memory: about
  ///   6100 points in single precision and 3050 in double. Any other N3 goes to an FFT library. If
  ///   N1 or N2 is no such length, an FFT library transforms the planes. On a device with its own
  ///   memory, a dense array of even N1 is solved in the potential's memory and 2 / N1 more.
  /// - "fused-same" is the same with one kernel text for both APIs, for judging compilers and
  ///   drivers. It leaves out what only one API offers: tiles of over 48 KiB, clusters, and
  ///   starting a kernel before the previous one ends.
  /// - "cufft" takes any mesh, on CUDA.
  /// - "vkfft" runs on CUDA and OpenCL. Version 1.2 takes neither a padded array with an N1 of 1
  ///   nor a single point. In single precision it takes its twiddle factors from tables on every
  ///   OpenCL driver but NVIDIA's own, since OpenCL does not bound the error of `native_cos`.
  /// - "clfft" runs on OpenCL. It takes no prime factor above 13, and in double precision an N1 up
  ///   to 2^22. It is refused on a device whose groups are under 256 items, and under a global C++
  ///   locale that groups digits. Intel's CPU runtime rejects its kernels, which assign between
  ///   incompatible pointers.
  /// - "fftw" takes any mesh, on the CPU backend. FFTW transforms the rows, and the backend's own
  ///   kernels do the other two axes. That needs at most 2048 points on an axis, and no prime
  ///   factor above 61 in N2 or N3. FFTW does all three axes of other meshes, which is slower.
  /// - "auto" is "fftw" on the CPU backend. Elsewhere it is the stored winner of a tuning, if there
  ///   is one. Otherwise it is "fused" on NVIDIA's GPUs from sm_75 and driver 470 on, without
  ///   ContextOptions::prebuilt, if that path takes all three axes and N2 and N3 are up to about
  ///   1500. Otherwise it is the first of the FFT libraries above that takes the mesh and gets it
  ///   right, and failing that "fused".
  ///
  /// Drivers can miscompile FFT libraries, so every new plan of one transforms an array whose
  /// spectrum is known, in both directions. A library that gets it wrong, or whose code the driver
  /// cannot compile, throws Unsupported with the cause. The check counts under Phase::compile, and
  /// briefly takes the memory of a density and a spectrum. Its outcome holds for that library,
  /// device, driver, mesh, layout, precision and Math, and for the driver's own variables, such as
  /// `POCL_*`. The process remembers it, and so does the cache under Caching::disk.
  std::string fft = "auto";

  /// Whether to time the available paths at construction, and take the quickest.
  ///
  /// Tuning tries the FFT libraries and several shapes of the fused kernels on device arrays, or
  /// only those shapes if `fft` is "fused" or "fused-same". It is slow, and counts under
  /// Phase::compile. Paths that disagree on the energy or on the potential's last rows throw
  /// DeviceError. Under Caching::disk the winner is stored for that device, driver, mesh, layout,
  /// precision and Math, and later solvers find it with or without `tune`.
  ///
  /// On the CPU backend, tuning lets FFTW measure its plans. Those may differ from run to run, and
  /// FFTW reuses them for the rest of the process. Without tuning, results there have the same bits
  /// in every run and with any number of threads.
  bool tune = false;

  Boundary boundary = Boundary::periodic;  ///< What surrounds the cell.

  /// Whether to drop the waves outside the mesh's cutoff sphere, as SIESTA does, under any
  /// boundary.
  ///
  /// The coarsest axis sets the sphere's radius, so on an uneven mesh the sphere would drop waves
  /// that the other axes resolve. If this is not set, the sphere therefore applies only where the
  /// mesh's steps are within a factor of 1.5 of each other. With no sphere, a point on a Nyquist
  /// plane takes the mean of the Coulomb kernel at its own wave vector and at its conjugate's.
  std::optional<bool> cutoff{};

  /// Whether to cancel the field between the periodic images of a neutral slab.
  ///
  /// It needs Boundary::periodic. The slab lies along the first two vectors of any cell. The
  /// potential then jumps in the middle of the widest vacuum, and HartreeResult::dipole says where.
  /// A net charge above 1% of the integral of the density's magnitude makes a solve throw
  /// InputError.
  bool dipole_correction = false;

  /// Whether to join a molecule that wraps round the faces of its box, instead of leaving it cut.
  ///
  /// It needs Boundary::isolated. Along each axis on which the molecule wraps, the box is taken to
  /// begin in the middle of the widest vacuum, at HartreeResult::corner. A molecule wraps if its
  /// density is well above vacuum on both faces and runs on across them, so a dimer in a tight box
  /// stays as it is.
  bool recentre = false;

  /// The order of the indices of the density and the potential.
  ///
  /// Under AxisOrder::xyz, N1 and N3 change places in Layout and in the limits of the paths. All
  /// other options, and the result, count axes by the cell's vectors in either order.
  AxisOrder axis_order = AxisOrder::zyx;
};

/// What the dipole correction found.
struct Dipole {
  /// The moment in electrons times Bohr, along the slab's normal on the side of the third vector.
  double moment = 0;

  double jump = 0;  ///< Where the potential jumps, as a fraction of the third vector.
};

/// What a solve gives besides the potential.
struct HartreeResult {
  double charge = 0;  ///< The integral of the density, in electrons.
  double energy = 0;  ///< The Hartree energy, in Ry.

  /// The stress in Ry/Bohr^3, under Boundary::periodic only. As in SIESTA, it is the energy's
  /// derivative by the strain, at fixed density values, divided by the cell's volume.
  std::optional<Matrix3> stress{};

  std::optional<Dipole> dipole{};  ///< The slab's dipole, with the dipole correction only.

  /// Sentences that say where the density does not suit the options.
  ///
  /// An isolated box gets one if the density's mean magnitude on its faces is above 0.1% of that in
  /// the box. A slab or a dipole correction gets one if the mean magnitude in the middle of the
  /// vacuum is above 1% of that in the cell.
  std::vector<std::string> warnings{};

  bool cutoff = false;  ///< Whether the waves outside the cutoff sphere were dropped.

  /// The mesh point at which the box was taken to begin, so that its faces lay in the vacuum. It is
  /// zero except for a slab or a recentred molecule. The potential is not shifted: its points are
  /// those of the density.
  Mesh corner{};
};

/// Solves Poisson's equation on a mesh, by Fourier transforms. `Real` is `float` or `double`.
///
/// With `cutoff = true` and a periodic boundary, it is SIESTA's routine POISON. It runs on the
/// context's queue, keeps the device open, and can be moved but not copied.
template <class Real>
class CROSSKERN_API HartreeSolver {
 public:
  /// Chooses a path, compiles and plans it, and allocates its work arrays.
  ///
  /// Checking a plan briefly takes extra memory, so make the solver before arrays that fill the
  /// device. Throws InputError for a singular cell, an empty mesh or options that conflict. Throws
  /// Unsupported if the device or the FFT library cannot take the mesh or the precision.
  HartreeSolver(Context& context, const HartreeOptions& options);

  /// Takes over the other solver, which may then only be assigned to or destroyed.
  HartreeSolver(HartreeSolver&&) noexcept;

  /// Releases this solver's resources, and takes over the other's.
  HartreeSolver& operator=(HartreeSolver&&) noexcept;

  /// Releases the plans and the work arrays.
  ~HartreeSolver();

  /// Turns a density in electrons/Bohr^3 into its potential in Ry, and waits for it.
  ///
  /// Each array has size() values, on the host or on the device, and the two may be the same array.
  /// The same call repeats bit for bit, and allocates and compiles nothing the second time.
  ///
  /// Between host arrays of 16 MiB or more, with timing off, the fused path transforms one part of
  /// the planes while the next part is copied. The result has the same bits. That takes device
  /// memory for two parts, an eighth of a large array; an array that is solved in place is copied
  /// whole if there is no room for them.
  ///
  /// Throws InputError for a wrong size, arrays that overlap in part, a density that is not finite,
  /// or a net charge under the dipole correction. A dense host potential is then left as it was.
  HartreeResult solve(Array<const Real> density, Array<Real> potential);

  /// Changes the cell, which is given as in HartreeOptions::cell. The mesh stays.
  ///
  /// This usually compiles, plans and allocates nothing. An unset HartreeOptions::cutoff is decided
  /// anew, and the solver compiles again if the answer changes. An isolated box repeats its set-up
  /// for any new cell, without tuning, and holds the old and the new one meanwhile. A result never
  /// depends on earlier cells.
  ///
  /// Throws as the constructor does, and then keeps the old cell.
  void set_cell(const Matrix3& cell);

  /// Returns the number of values in a density or a potential, padding included.
  [[nodiscard]] std::size_t size() const;

  /// Returns the path in use: "fused", "fused-same" or an FFT library's name.
  [[nodiscard]] const std::string& fft() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

extern template class HartreeSolver<float>;
extern template class HartreeSolver<double>;

}  // namespace crosskern
