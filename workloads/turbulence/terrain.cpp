#include "crosskern/terrain.hpp"

#include <fmt/format.h>

#include <deque>
#include <vector>

#include "crosskern/error.hpp"
#include "workloads/turbulence/checks.hpp"

namespace crosskern {
namespace {

using turbulence::Input;
using Map = std::vector<double>;

/// A direction on a map.
struct Axis {
  std::size_t stride;
  std::size_t count;
  double spacing;

  [[nodiscard]] std::size_t place(std::size_t at) const { return at / stride % count; }
};

/// The values half a step further on; in the last column or row, by extrapolation.
Map staggered(const Map& map, Axis axis) {
  Map result(map.size());
  for (std::size_t at = 0; at < map.size(); ++at) {
    result[at] = axis.place(at) + 1 < axis.count ? (map[at] + map[at + axis.stride]) / 2
                                                 : 1.5 * map[at] - 0.5 * map[at - axis.stride];
  }
  return result;
}

/// Each value less the one before it, or the one after less it. The outermost repeat a neighbour.
Map differences(const Map& map, Axis axis, bool forward) {
  Map result(map.size());
  for (std::size_t at = 0; at < map.size(); ++at) {
    const bool ahead = forward ? axis.place(at) + 1 < axis.count : axis.place(at) == 0;
    result[at] = ahead ? map[at + axis.stride] - map[at] : map[at] - map[at - axis.stride];
  }
  return result;
}

Map read_map(const char* name, std::span<const float> values, Map otherwise,
             bool is_factor = true) {
  const Input<float> input{name, values, otherwise.size()};
  for (std::size_t at = 0; !values.empty() && at < otherwise.size(); ++at) {
    otherwise[at] = is_factor ? input.positive(at) : input[at];
  }
  return otherwise;
}

class GridArrays {
 public:
  template <class Value>
  std::span<const float> add(std::size_t count, Value value) {
    auto& array = arrays_.emplace_back(count);
    for (std::size_t at = 0; at < count; ++at) array[at] = static_cast<float>(value(at));
    return array;
  }

 private:
  std::deque<std::vector<float>> arrays_;
};

void add_levels(const Terrain& terrain, TurbulenceGrid& grid, GridArrays& arrays) {
  const std::size_t nz = grid.nz;
  const Input<float> zm{"face_heights (zm)", terrain.face_heights, nz};
  const Input<float> zt{"centre_heights (zt)", terrain.centre_heights, nz};
  if (zm[0] != 0) turbulence::refuse_element(zm.name, 0, "is not 0");
  for (std::size_t k = 0; k < nz; ++k) {
    if (k > 0 && zm[k] <= zm[k - 1]) turbulence::refuse_element(zm.name, k, "does not rise");
    if (zt[k] < zm[k] && (k == 0 || zt[k] > zm[k - 1])) continue;
    turbulence::refuse_element(zt.name, k, "is not between its faces");
  }
  const double lid = zm[nz - 2];
  const auto inverse_step = [&](const Input<float>& heights, std::size_t low) {
    return 1 / (double{heights[low + 1]} - heights[low]);
  };
  grid.face_heights = arrays.add(nz, [&](auto k) { return zm[k]; });
  grid.centre_heights = arrays.add(nz, [&](auto k) { return zt[k]; });
  grid.inverse_thickness =
      arrays.add(nz, [&](auto k) { return inverse_step(zm, k > 0 ? k - 1 : 0); });
  grid.inverse_spacing_z =
      arrays.add(nz, [&](auto k) { return inverse_step(zt, std::min(k, nz - 2)); });
  grid.face_tilt = arrays.add(nz, [&](auto k) { return zm[k] / lid - 1; });
  grid.centre_tilt = arrays.add(nz, [&](auto k) { return zt[k] / lid - 1; });
}

void add_maps(const Terrain& terrain, TurbulenceGrid& grid, GridArrays& arrays) {
  const std::size_t size = grid.nx * grid.ny;
  const Axis x{1, grid.nx, turbulence::finite(terrain.spacing_x, "spacing_x")};
  const Axis y{grid.nx, grid.ny, turbulence::finite(terrain.spacing_y, "spacing_y")};
  if (x.spacing <= 0 || y.spacing <= 0) {
    throw InputError{fmt::format("spacing_{} must be positive", x.spacing <= 0 ? 'x' : 'y')};
  }
  struct Points {
    Map height;
    Map factor;
  };
  const Points t{read_map("elevation", terrain.elevation, Map(size, 0), false),
                 read_map("map_factor", terrain.map_factor, Map(size, 1))};
  const Points u{staggered(t.height, x),
                 read_map("map_factor_u", terrain.map_factor_u, staggered(t.factor, x))};
  const Points v{staggered(t.height, y),
                 read_map("map_factor_v", terrain.map_factor_v, staggered(t.factor, y))};
  const Points m{staggered(u.height, y),
                 read_map("map_factor_m", terrain.map_factor_m, staggered(u.factor, y))};

  const double lid = grid.face_heights[grid.nz - 2];
  for (std::size_t at = 0; at < size; ++at) {
    if (t.height[at] >= lid)
      turbulence::refuse_element("elevation", at, "reaches the top of the model");
  }
  const auto jacobian = [&](const Points& points) {
    return arrays.add(size, [&](auto at) { return 1 - points.height[at] / lid; });
  };
  const auto inverse_spacing = [&](const Points& points, Axis axis) {
    return arrays.add(size, [&](auto at) { return points.factor[at] / axis.spacing; });
  };
  const auto slope = [&](const Points& points, Axis axis, const Points& beside, bool forward) {
    const auto rise = differences(beside.height, axis, forward);
    return arrays.add(size, [&](auto at) {
      return rise[at] * points.factor[at] / axis.spacing / (1 - points.height[at] / lid);
    });
  };
  grid.jacobian = jacobian(t);
  grid.jacobian_u = jacobian(u);
  grid.jacobian_v = jacobian(v);
  grid.jacobian_m = jacobian(m);
  grid.inverse_spacing_x = inverse_spacing(t, x);
  grid.inverse_spacing_x_u = inverse_spacing(u, x);
  grid.inverse_spacing_x_m = inverse_spacing(m, x);
  grid.inverse_spacing_y = inverse_spacing(t, y);
  grid.inverse_spacing_y_v = inverse_spacing(v, y);
  grid.inverse_spacing_y_m = inverse_spacing(m, y);
  grid.slope_x = slope(t, x, u, false);
  grid.slope_x_u = slope(u, x, t, true);
  grid.slope_x_m = slope(m, x, v, true);
  grid.slope_y = slope(t, y, v, false);
  grid.slope_y_v = slope(v, y, t, true);
  grid.slope_y_m = slope(m, y, u, true);
}

}  // namespace

TerrainMetrics::TerrainMetrics(const Terrain& terrain)
    : grid_{.nz = terrain.face_heights.size(), .nx = terrain.nx, .ny = terrain.ny} {
  if (grid_.nz < 4) throw InputError{"face_heights (zm) needs at least 4 levels"};
  if (grid_.nx < 2 || grid_.ny < 2) throw InputError{"nx and ny of a terrain must be at least 2"};
  turbulence::check_sizes(grid_, grid_.nz);
  const auto arrays = std::make_shared<GridArrays>();
  add_levels(terrain, grid_, *arrays);
  add_maps(terrain, grid_, *arrays);
  arrays_ = arrays;
}

}  // namespace crosskern
