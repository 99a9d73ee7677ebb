// The five kernels of the cuFFTDx baseline: rows, columns, lines (both ways), columns and rows.
#pragma once

#include <cufftdx.hpp>

namespace crosskern::native::dx {

#define EACH(at, count) _Pragma("unroll") for (int at = 0; at < (count); ++at)

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real x, y;
};

template <class Real>
struct Arrays {
  Real* real;
  Complex<Real>* spectrum;
  const Real* factors;
};

/// A group transforms `Lines` lines of `Length` points, with `Points` of them for each thread.
template <class Real_, bool IsIsolated, int Length, int Points, int Lines>
struct Shape {
  using Real = Real_;
  using Value = Complex<Real>;
  using Fft = decltype(cufftdx::Size<Length>() + cufftdx::Precision<Real>() +
                       cufftdx::Type<cufftdx::fft_type::c2c>() +
                       cufftdx::Direction<cufftdx::fft_direction::forward>() +
                       cufftdx::ElementsPerThread<Points>() + cufftdx::FFTsPerBlock<Lines>() +
                       cufftdx::SM<900>() + cufftdx::Block());
  static constexpr bool is_isolated = IsIsolated;
  static constexpr int length = Length;
  static constexpr int points = Points;
  static constexpr int lines = Lines;
  static constexpr int threads = Length / Points;  // For each line
  static constexpr int box = IsIsolated ? Length / 2 : Length;
  static constexpr int filled = IsIsolated ? Points / 2 : Points;  // A thread's points in the box

  // The sphere of a periodic cube does not reach the Nyquist column.
  static constexpr int columns = Length / 2 + (IsIsolated ? 1 : 0);
  static constexpr int pitch = Length / 2 + (IsIsolated ? 64 / sizeof(Real) : 0);
  static constexpr int tile_line = Length + (64 / sizeof(Real) + Lines - 1) / Lines;
  static_assert(Fft::storage_size == Points && Fft::stride == threads && !Fft::requires_workspace);

  /// Point i of a thread is threadIdx.x + i * threads, of the line threadIdx.y.
  static __device__ __forceinline__ void transform(Value* values, Value* tile) {
    typename Fft::value_type own[Points];
    EACH(at, Points) own[at] = typename Fft::value_type{values[at].x, values[at].y};
    Fft().execute(own, tile);
    EACH(at, Points) values[at] = {own[at].x, own[at].y};
  }

  /// Whether a line's sector reaches the sphere.
  static __device__ __forceinline__ bool is_kept(int k1, int k2) {
    const int m1 = k1 & ~(16 / static_cast<int>(sizeof(Real)) - 1);
    const int m2 = min(k2, Length - k2);
    return IsIsolated ? k1 < columns : 4 * (m1 * m1 + m2 * m2) < Length * Length;
  }
};

/// Also waits for the previous kernel, if this one has started early.
template <class S>
__device__ __forceinline__ typename S::Value* begin() {
  extern __shared__ __align__(16) char memory[];
  asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory");
  return reinterpret_cast<typename S::Value*>(memory);
}

#define DX_KERNEL __global__ void __launch_bounds__(S::threads* S::lines)

// Two rows are one complex line.
template <class S>
DX_KERNEL rows_forward(Arrays<typename S::Real> arrays) {
  using Value = typename S::Value;
  constexpr int half = S::points / 2;
  Value* const tile = begin<S>();
  Value* const mirrors = tile + threadIdx.y * (S::length / 2);
  const int row = 2 * (blockIdx.x * S::lines + threadIdx.y);
  const auto* const in = arrays.real + (size_t{blockIdx.y} * S::box + row) * S::box + threadIdx.x;
  Value* const out = arrays.spectrum + (size_t{blockIdx.y} * S::length + row) * S::pitch;
  Value values[S::points] = {};
  EACH(at, S::filled) values[at] = {in[at * S::threads], in[S::box + at * S::threads]};
  S::transform(values, tile);
  __syncthreads();
  EACH(at, half) mirrors[threadIdx.x + at * S::threads] = values[half + at];
  __syncthreads();
  EACH(at, half) {
    const int k = threadIdx.x + at * S::threads;
    const Value z = values[at];
    const Value mirror = k == 0 ? z : mirrors[S::length / 2 - k];
    out[k] = {z.x + mirror.x, z.y - mirror.y};  // Twice the value
    out[S::pitch + k] = {z.y + mirror.y, mirror.x - z.x};
  }
  if (S::is_isolated && threadIdx.x == 0) {
    out[S::length / 2] = {2 * values[half].x, 0};
    out[S::pitch + S::length / 2] = {2 * values[half].y, 0};
  }
}

// An inverse transform is the forward one between two swaps of the real and the imaginary part.
template <class S>
DX_KERNEL rows_inverse(Arrays<typename S::Real> arrays) {
  using Value = typename S::Value;
  constexpr int half = S::points / 2;
  Value* const tile = begin<S>();
  Value* const mirrors = tile + threadIdx.y * (S::length / 2);
  const int row = 2 * (blockIdx.x * S::lines + threadIdx.y);
  const Value* const in = arrays.spectrum + (size_t{blockIdx.y} * S::length + row) * S::pitch;
  auto* const out = arrays.real + (size_t{blockIdx.y} * S::box + row) * S::box + threadIdx.x;
  Value values[S::points];
  EACH(at, S::points) values[at] = in[at / half * S::pitch + threadIdx.x + at % half * S::threads];
  if (threadIdx.x == 0) {
    mirrors[0] =
        S::is_isolated ? Value{in[S::pitch + S::length / 2].x, in[S::length / 2].x} : Value{};
  }
  EACH(at, half) {
    const int k = threadIdx.x + at * S::threads;
    const Value a = values[at];
    const Value b = values[half + at];
    values[at] = {a.y + b.x, a.x - b.y};
    if (k > 0) mirrors[S::length / 2 - k] = {b.x - a.y, a.x + b.y};
  }
  __syncthreads();
  EACH(at, half) values[half + at] = mirrors[threadIdx.x + at * S::threads];
  __syncthreads();
  S::transform(values, tile);
  EACH(at, S::filled) {
    out[at * S::threads] = values[at].y;
    out[S::box + at * S::threads] = values[at].x;
  }
}

/// In memory, neighbouring threads take neighbouring lines. cuFFTDx wants them along one line.
template <class S>
struct Strided {
  using Value = typename S::Value;
  Value* tile = begin<S>();
  int line = (threadIdx.y * S::threads + threadIdx.x) % S::lines;
  int first = (threadIdx.y * S::threads + threadIdx.x) / S::lines;

  /// Only the first `Count` points need to move.
  template <bool ToTransform, int Count>
  __device__ __forceinline__ void reorder(Value* values) const {
    Value* const as_stored = tile + line * S::tile_line + first;
    Value* const as_transformed = tile + threadIdx.y * S::tile_line + threadIdx.x;
    if (!ToTransform) __syncthreads();
    EACH(at, Count)(ToTransform ? as_stored : as_transformed)[at * S::threads] = values[at];
    __syncthreads();
    EACH(at, Count) values[at] = (ToTransform ? as_transformed : as_stored)[at * S::threads];
    if (ToTransform) __syncthreads();
  }
};

// From the last plane to the first, which the rows have left in the cache.
template <class S, bool IsInverse>
DX_KERNEL columns(Arrays<typename S::Real> arrays) {
  using Value = typename S::Value;
  constexpr int loads = IsInverse ? S::points : S::filled;
  constexpr int stores = IsInverse ? S::filled : S::points;
  const Strided<S> own;
  const int k1 = blockIdx.x * S::lines + own.line;
  Value* const slots = arrays.spectrum +
                       (size_t{gridDim.y - 1 - blockIdx.y} * S::length + own.first) * S::pitch + k1;
  const auto is_there = [&](bool is_spectrum, int at) {
    return is_spectrum ? S::is_kept(k1, own.first + at * S::threads) : k1 < S::columns;
  };
  Value values[S::points] = {};
  EACH(at, loads) {
    const Value z = is_there(IsInverse, at) ? slots[at * S::threads * S::pitch] : Value{};
    values[at] = IsInverse ? Value{z.y, z.x} : z;
  }
  own.template reorder<true, loads>(values);
  S::transform(values, own.tile);
  own.template reorder<false, stores>(values);
  EACH(at, stores) {
    const Value z = values[at];
    if (is_there(!IsInverse, at))
      slots[at * S::threads * S::pitch] = IsInverse ? Value{z.y, z.x} : z;
  }
}

template <class S>
__device__ __forceinline__ typename S::Real factor_at(const typename S::Real* factors, int m1,
                                                      int m2, int at) {
  using Real = typename S::Real;
  const int m3 = 2 * at < S::points ? threadIdx.x + at * S::threads
                                    : S::length - threadIdx.x - at * S::threads;
  if (S::is_isolated) return factors[(size_t(m1) * S::columns + m2) * S::columns + m3];
  const float square = m1 * m1 + m2 * m2 + m3 * m3;
  Real inverse = __fdividef(1, square);
  if (sizeof(Real) == 8) {
    const Real error = 1 - square * inverse;
    inverse += inverse * (error + error * error);
  }
  constexpr Real scale = 0.5 / S::length / S::length / S::length;
  return square == 0 || 4 * square >= S::length * S::length ? 0 : inverse * scale;
}

// k2 runs 0, -1, 1, -2, 2 in an isolated box, so that the cache holds the factors that two share.
template <class S>
DX_KERNEL lines(Arrays<typename S::Real> arrays) {
  using Value = typename S::Value;
  const Strided<S> own;
  const int index = blockIdx.y;
  const int k2 = !S::is_isolated ? index : index % 2 == 0 ? index / 2 : S::length - (index + 1) / 2;
  if (!S::is_kept(blockIdx.x * S::lines, k2)) return;
  const int k1 = blockIdx.x * S::lines + own.line;
  const bool busy = S::is_kept(k1, k2);
  constexpr size_t step = size_t{S::threads} * S::length * S::pitch;
  Value* const slots = arrays.spectrum + (size_t(own.first) * S::length + k2) * S::pitch + k1;
  Value values[S::points] = {};
  EACH(at, S::filled) values[at] = busy ? slots[at * step] : Value{};
  own.template reorder<true, S::filled>(values);
  S::transform(values, own.tile);
  const int m1 = min(blockIdx.x * S::lines + threadIdx.y, S::length / 2);
  EACH(at, S::points) {
    const auto factor = factor_at<S>(arrays.factors, m1, min(k2, S::length - k2), at);
    values[at] = {values[at].y * factor, values[at].x * factor};
  }
  __syncthreads();
  S::transform(values, own.tile);
  own.template reorder<false, S::filled>(values);
  EACH(at, S::filled) if (busy) slots[at * step] = {values[at].y, values[at].x};
}

}  // namespace crosskern::native::dx
