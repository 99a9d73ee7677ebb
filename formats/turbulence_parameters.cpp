#include "formats/turbulence_parameters.hpp"

#include <fmt/ranges.h>

#include <bitset>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "formats/input_file.hpp"
#include "formats/json_file.hpp"

namespace crosskern::formats {
namespace {

namespace fs = std::filesystem;

/// A document with sorted keys that is never copied or printed can take any depth and width.
constexpr JsonLimits limits{
    .bytes = 1U << 20U, .levels = JsonLimits::none, .keys = JsonLimits::none};

/// The content of params.json.
class Parameters {
 public:
  explicit Parameters(fs::path path)
      : path_{std::move(path)}, values_(nlohmann::json::parse(read_json_text(path_, limits))) {}

  [[nodiscard]] const nlohmann::json& at(const char* key) const {
    if (!values_.contains(key)) refuse(path_, "has no '{}', which this case needs", key);
    return values_[key];
  }

  [[noreturn]] void reject(const char* key, std::string_view wanted) const {
    const auto& value = at(key);
    auto shown = value.is_number() ? value.dump() : fmt::format("a JSON {}", value.type_name());
    if (value.is_string()) shown = "the text " + excerpt(value.get<std::string>());
    refuse(path_, "'{}' is {}, but must be {}", key, shown, wanted);
  }

  [[nodiscard]] float real(const char* key) const {
    const double value = number(key);
    if (std::abs(value) > std::numeric_limits<float>::max()) reject(key, "within single precision");
    return static_cast<float>(value);
  }

  [[nodiscard]] float non_negative(const char* key) const {
    if (real(key) < 0) reject(key, "zero or more");
    return real(key);
  }

  [[nodiscard]] std::size_t whole(
      const char* key, std::size_t least,
      std::size_t most = std::numeric_limits<std::int32_t>::max()) const {
    const double value = number(key);
    if (value != std::trunc(value) || value < static_cast<double>(least) ||
        value > static_cast<double>(most)) {
      reject(key, fmt::format("a whole number from {} to {}", least, most));
    }
    return static_cast<std::size_t>(value);
  }

  [[nodiscard]] double number(const char* key) const {
    if (!at(key).is_number()) reject(key, "a number");
    return at(key).get<double>();
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  nlohmann::json values_;
};

constexpr std::array<std::string_view, 6> routine_names{"strain",        "bruvais", "mxdefm",
                                                        "mxdefm_tracer", "tkemy",   "klbnd"};

/// The first gives what the second reads. Other pairs give the same results in either order.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> feeds{
    {{"strain", "mxdefm"},
     {"strain", "mxdefm_tracer"},
     {"strain", "tkemy"},
     {"bruvais", "mxdefm"},
     {"bruvais", "tkemy"},
     {"mxdefm", "klbnd"},
     {"tkemy", "klbnd"}}};

void read_routines(const Parameters& parameters, TurbulenceCase& result) {
  const auto& routines = parameters.at("routines");
  const auto wanted = fmt::format("a list of one or more of {}", fmt::join(routine_names, ", "));
  if (!routines.is_array() || routines.empty()) parameters.reject("routines", wanted);
  std::set<std::string, std::less<>> listed;
  for (const auto& routine : routines) {
    if (!routine.is_string()) parameters.reject("routines", wanted);
    const auto name = routine.get<std::string>();
    if (std::find(routine_names.begin(), routine_names.end(), name) == routine_names.end()) {
      refuse(parameters.path(), "'routines' has {}, but must be {}", excerpt(name), wanted);
    }
    for (const auto& [giver, taker] : feeds) {
      if (giver != name || !listed.contains(taker)) continue;
      refuse(parameters.path(), "'routines' has {0} before {1}, but {1} feeds {0}", taker, giver);
    }
    if (!listed.insert(name).second) refuse(parameters.path(), "'routines' has {} twice", name);
  }
  result.strain = listed.contains("strain");
  result.bruvais = listed.contains("bruvais");
  result.mxdefm = listed.contains("mxdefm");
  result.tkemy = listed.contains("tkemy");
  result.klbnd = listed.contains("klbnd");
  if (listed.contains("mxdefm_tracer")) {
    result.tracer =
        parameters.number("advmnt") > 0 ? TracerAdvection::monotonic : TracerAdvection::standard;
  }
}

void read_columns(const Parameters& parameters, TurbulenceCase& result) {
  const std::size_t ring = result.strain ? 1 : 0;
  result.nz = parameters.whole("nz", 4);
  result.nx = parameters.whole("nx", 1 + 2 * ring);
  result.ny = parameters.whole("ny", 1 + 2 * ring);
  auto& active = result.active = {1, result.nx, 1, result.ny};
  if (!result.strain && !result.bruvais && !result.mxdefm && !result.tkemy) return;
  active.first_x = parameters.whole("ia", 1 + ring, result.nx - ring);
  active.last_x = parameters.whole("iz", active.first_x, result.nx - ring);
  active.first_y = parameters.whole("ja", 1 + ring, result.ny - ring);
  active.last_y = parameters.whole("jz", active.first_y, result.ny - ring);
}

void read_closure(const Parameters& parameters, TurbulenceCase& result) {
  const auto option = parameters.whole("idiffk", 1, 7);
  const bool foreign = option >= 4 && option <= 6;
  if (foreign && result.mxdefm) {
    parameters.reject("idiffk", "1, 2, 3 or 7, the options under which MXDEFM computes anything");
  }
  result.settings.closure = foreign ? Closure::isotropic : static_cast<Closure>(option);
  if (result.tkemy && result.vertical()) {
    parameters.reject("idiffk", "1 or 7, or else both mxdefm and tkemy would write km_v and kh_v");
  }
}

void read_buoyancy(const Parameters& parameters, MixingSettings& settings) {
  const auto& variant = parameters.at("variant");
  if (variant != "simple" && variant != "moist") {
    parameters.reject("variant", R"("simple" or "moist")");
  }
  settings.buoyancy = variant == "moist" ? Buoyancy::moist : Buoyancy::simple;
  settings.moisture_level = static_cast<int>(parameters.whole("level", 0));
  if (settings.buoyancy == Buoyancy::moist && settings.moisture_level == 3) {
    settings.ice = parameters.whole("ice", 0, 1) == 1;
  }
}

DomainEdges read_edges(const Parameters& parameters) {
  const std::bitset<4> sides{parameters.whole("ibcon", 0, 15)};
  return {.west = sides[0], .east = sides[1], .south = sides[2], .north = sides[3]};
}

}  // namespace

bool uses_spacing(const TurbulenceCase& input) {
  return input.tracer || (input.mxdefm && input.settings.closure != Closure::isotropic);
}

TurbulenceCase read_turbulence_parameters(const fs::path& path) {
  const Parameters parameters{path};
  TurbulenceCase result;
  read_routines(parameters, result);
  read_columns(parameters, result);
  if (result.strain || result.mxdefm) read_closure(parameters, result);

  auto& settings = result.settings;
  if (result.bruvais) read_buoyancy(parameters, settings);
  if (uses_spacing(result)) {
    settings.horizontal_constant = parameters.non_negative("csx");
    settings.floor_strength = parameters.real("akmin");
  }
  if (result.vertical()) {
    settings.vertical_constant = parameters.non_negative("csz");
    settings.scalar_ratio = parameters.real("zkhkm");
    if (settings.scalar_ratio <= 0) parameters.reject("zkhkm", "positive");
  }
  if (result.tkemy) settings.grounded = parameters.whole("nstbot", 0, 1) == 1;
  if (result.klbnd) settings.boundaries = read_edges(parameters);
  settings.fill = parameters.real("fill");
  return result;
}

}  // namespace crosskern::formats
