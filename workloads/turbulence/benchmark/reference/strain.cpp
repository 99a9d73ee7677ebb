#include "workloads/turbulence/benchmark/reference/column.hpp"

namespace crosskern::reference {
namespace {

using Values = std::span<const float>;

/// The gradients at level k of any column c. Those of u and v across each other lie on the edge
/// north-east of it, and those of w and along z above its east and north faces.
class Gradients {
 public:
  explicit Gradients(const Column& column) : g_{column.grid}, in_{column.inputs} {}

  [[nodiscard]] Estimate u_x(std::size_t k, std::size_t c) const {
    return across({in_.u, g_.jacobian_u, g_.jacobian, g_.inverse_spacing_x, g_.slope_x}, k, c,
                  c - 1);
  }
  [[nodiscard]] Estimate v_y(std::size_t k, std::size_t c) const {
    return across({in_.v, g_.jacobian_v, g_.jacobian, g_.inverse_spacing_y, g_.slope_y}, k, c,
                  c - g_.nx);
  }
  [[nodiscard]] Estimate v_x(std::size_t k, std::size_t c) const {
    return across({in_.v, g_.jacobian_v, g_.jacobian_m, g_.inverse_spacing_x_m, g_.slope_x_m}, k, c,
                  c + 1);
  }
  [[nodiscard]] Estimate u_y(std::size_t k, std::size_t c) const {
    return across({in_.u, g_.jacobian_u, g_.jacobian_m, g_.inverse_spacing_y_m, g_.slope_y_m}, k, c,
                  c + g_.nx);
  }
  [[nodiscard]] Estimate w_x(std::size_t k, std::size_t c) const {
    return of_w({in_.w, g_.jacobian, g_.jacobian_u, g_.inverse_spacing_x_u, g_.slope_x_u, true}, k,
                c, c + 1);
  }
  [[nodiscard]] Estimate w_y(std::size_t k, std::size_t c) const {
    return of_w({in_.w, g_.jacobian, g_.jacobian_v, g_.inverse_spacing_y_v, g_.slope_y_v, true}, k,
                c, c + g_.nx);
  }
  [[nodiscard]] Estimate u_z(std::size_t k, std::size_t c) const {
    return (at(in_.u, k + 1, c) - at(in_.u, k, c)) * g_.inverse_spacing_z[k] / g_.jacobian_u[c];
  }
  [[nodiscard]] Estimate v_z(std::size_t k, std::size_t c) const {
    return (at(in_.v, k + 1, c) - at(in_.v, k, c)) * g_.inverse_spacing_z[k] / g_.jacobian_v[c];
  }
  [[nodiscard]] Estimate w_z(std::size_t k, std::size_t c) const {
    return (at(in_.w, k, c) - at(in_.w, k - 1, c)) * g_.inverse_thickness[k] / g_.jacobian[c];
  }

 private:
  struct Terms {
    Values wind;
    Values wind_jacobian;
    Values jacobian;
    Values inverse_spacing;
    Values slope;
    bool on_faces = false;
  };

  [[nodiscard]] Estimate at(Values field, std::size_t k, std::size_t c) const {
    return field[c * g_.nz + k];
  }

  /// A difference along the terrain, corrected to constant true height.
  [[nodiscard]] Estimate across(const Terms& t, std::size_t k, std::size_t c,
                                std::size_t other) const {
    const auto tilted = [&](std::size_t level) {
      const double tilt = t.on_faces ? g_.centre_tilt[level] : g_.face_tilt[level - 1];
      return 0.25 * tilt *
             (at(t.wind, level, c) + at(t.wind, level - 1, c) + at(t.wind, level, other) +
              at(t.wind, level - 1, other));
    };
    const auto flux = [&](std::size_t side) { return at(t.wind, k, side) * t.wind_jacobian[side]; };
    const Estimate inverse_depth = t.on_faces ? g_.inverse_spacing_z[k] : g_.inverse_thickness[k];
    return (flux(std::max(c, other)) - flux(std::min(c, other))) * t.inverse_spacing[c] /
               t.jacobian[c] +
           t.slope[c] * inverse_depth * (tilted(k + 1) - tilted(k));
  }

  /// None at the ground, and a copy at the lid.
  [[nodiscard]] Estimate of_w(const Terms& t, std::size_t k, std::size_t c,
                              std::size_t other) const {
    return k == 0 ? Estimate{} : across(t, std::min(k, g_.nz - 3), c, other);
  }

  const TurbulenceGrid& g_;
  const Inputs& in_;
};

}  // namespace

void strain(Column& column) {
  const Gradients d{column};
  const bool full = column.settings.closure == Closure::isotropic;
  const auto here = column.index;
  const auto west = here - 1;
  const auto south = here - column.grid.nx;
  const auto shear_x = [&](std::size_t k) {
    const auto sum = d.u_z(k, here) + d.u_z(k, west);
    return full ? sum + d.w_x(k, here) + d.w_x(k, west) : sum;
  };
  const auto shear_y = [&](std::size_t k) {
    const auto sum = d.v_z(k, here) + d.v_z(k, south);
    return full ? sum + d.w_y(k, here) + d.w_y(k, south) : sum;
  };

  for (std::size_t k = 1; k < column.top; ++k) {
    Estimate a;
    for (const auto edge : {here, west, south, south - 1}) a = a + d.v_x(k, edge) + d.u_y(k, edge);
    const auto b = shear_x(k) + shear_x(k - 1);
    const auto c = shear_y(k) + shear_y(k - 1);
    const auto u_x = d.u_x(k, here);
    const auto v_y = d.v_y(k, here);
    auto& horizontal = column.outputs[horizontal_deformation][k];
    auto& vertical = column.outputs[vertical_deformation][k];
    if (full) {
      const auto w_z = d.w_z(k, here);
      const auto mean = 0.333333F * (2 * u_x + 2 * v_y + 2 * w_z);
      horizontal = vertical =
          0.5 * (square(2 * u_x - mean) + square(2 * v_y - mean) + square(2 * w_z - mean)) +
          0.0625 * (square(a) + square(b) + square(c));
    } else {
      horizontal = 2 * (square(u_x) + square(v_y)) + 0.0625 * square(a);
      vertical = 0.0625 * (square(b) + square(c));
    }
  }
}

}  // namespace crosskern::reference
