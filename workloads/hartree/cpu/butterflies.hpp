#pragma once
// Short discrete Fourier transforms of values in registers. A value's parts are whole vectors.

#include <array>
#include <numbers>

#include "workloads/dialect.h"

namespace crosskern::cpu_kernels {

template <class Real, int bytes>
struct Butterflies {
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on a dependent alias
  typedef Real Vector __attribute__((vector_size(bytes)));
  using Root = std::array<Real, 2>;

  struct Value {
    Vector re, im;
  };

  FORMULA Value plus(const Value& a, const Value& b) { return {a.re + b.re, a.im + b.im}; }
  FORMULA Value minus(const Value& a, const Value& b) { return {a.re - b.re, a.im - b.im}; }
  FORMULA Value scaled(Real factor, const Value& a) { return {factor * a.re, factor * a.im}; }
  FORMULA Value times_i(const Value& a) { return {-a.im, a.re}; }
  FORMULA Value twisted(const Value& a, const Root& root) {
    return {a.re * root[0] - a.im * root[1], a.re * root[1] + a.im * root[0]};
  }

  FORMULA void two_points(Value& a, Value& b) {
    const Value sum = plus(a, b);
    b = minus(a, b);
    a = sum;
  }

  FORMULA void four_points(Value& a, Value& b, Value& c, Value& d) {
    const Value even = plus(a, c);
    const Value odd = plus(b, d);
    const Value straight = minus(a, c);
    const Value turned = times_i(minus(b, d));
    a = plus(even, odd);
    b = minus(straight, turned);
    c = minus(even, odd);
    d = plus(straight, turned);
  }

  FORMULA void eight_points(Value* x) {
    constexpr Real half_root = std::numbers::sqrt2_v<Real> / 2;
    Value y[8];
    for (int at = 0; at < 4; ++at) {
      y[2 * at] = plus(x[at], x[at + 4]);
      y[2 * at + 1] = minus(x[at], x[at + 4]);
    }
    y[3] = scaled(half_root, minus(y[3], times_i(y[3])));
    y[5] = {y[5].im, -y[5].re};
    y[7] = scaled(-half_root, plus(y[7], times_i(y[7])));
    four_points(y[0], y[2], y[4], y[6]);
    four_points(y[1], y[3], y[5], y[7]);
    for (int at = 0; at < 8; ++at) x[at] = y[at];
  }

  /// Opposite points share their cosine and, but for its sign, their sine. `y` is work space. It is
  /// in registers where the radix is a constant, and the loops are therefore unrolled.
  FORMULA void odd_points(int radix, const Root* roots, Value* x, Value* y) {
    const Value first = x[0];
    for (int j = 1; 2 * j < radix; ++j) {
      y[j] = plus(x[j], x[radix - j]);
      y[radix - j] = minus(x[j], x[radix - j]);
      x[0] = plus(x[0], y[j]);
    }
    for (int k = 1; 2 * k < radix; ++k) {
      Value even = plus(first, scaled(roots[k][0], y[1]));
      Value odd = scaled(roots[k][1], y[radix - 1]);
      for (int j = 2, turn = k; 2 * j < radix; ++j) {
        turn += turn + k < radix ? k : k - radix;
        even = plus(even, scaled(roots[turn][0], y[j]));
        odd = plus(odd, scaled(roots[turn][1], y[radix - j]));
      }
      x[k] = plus(even, times_i(odd));
      x[radix - k] = minus(even, times_i(odd));
    }
  }
};

}  // namespace crosskern::cpu_kernels
