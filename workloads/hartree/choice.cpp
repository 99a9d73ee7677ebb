#include "workloads/hartree/choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <vector>

#include "backends/seam/catalog.hpp"
#include "crosskern/error.hpp"
#include "runtime/cache_folder.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/modules.hpp"
#include "workloads/hartree/distributed/library_part.hpp"
#include "workloads/hartree/fused/path.hpp"
#include "workloads/hartree/library_path.hpp"
#include "workloads/hartree/tiled_path.hpp"
#include "workloads/hartree/tuning.hpp"
#include "workloads/kernels.hpp"

namespace crosskern::hartree {
namespace {

/// A library's name, or a plan for the fused path.
struct Candidate {
  std::string label;
  std::optional<FusedPlan> plan{};
};

/// What the choice depends on.
struct Request {
  seam::FftShape shape;
  seam::FftShape box;  ///< The caller's arrays
  bool has_default_physics;
  std::string fft;
  std::optional<PartOfMesh> part{};
  bool takes_extras = fft != "fused-same";

  [[nodiscard]] bool wants_fused() const { return fft == "fused" || fft == "fused-same"; }
};

/// The candidates' order depends on the device and the request alone, since a stored winner is an
/// index.
std::vector<Candidate> candidates_for(const Context& context, const DeviceInfo& device,
                                      const Request& request, bool fused_only) {
  std::vector<Candidate> all;
  std::vector<FusedSettings> settings{{},
                                      {.scheme = PlaneScheme::chained},
                                      {.scheme = PlaneScheme::two_passes},
                                      {.group_size = 128},
                                      {.most_radix = 10},
                                      {.most_radix = 16}};
  if (device.ptx_architecture < 75) settings.erase(settings.begin() + 1);
  const auto& libraries = detail::find_backend(device.backend)->ffts;
  for (const auto& library : libraries) {
    // "auto" goes on to the other libraries where the first refuses. On a processor, clFFT alone
    // would take a minute to plan.
    const bool is_first = &library == &libraries.front();
    if (!is_first && device.type == DeviceType::cpu) break;
    const std::string name = is_first ? "auto" : library.name;
    if (!fused_only) all.push_back({name});
    settings.push_back({.scheme = PlaneScheme::by_library, .library = name});
  }
  for (auto& each : settings) {
    if (request.takes_extras) each.extras = kernels::extras_of(context);
    each.part = request.part;
    auto plan = plan_fused(device, request.shape, request.box, each);
    if (!plan) continue;
    if (request.wants_fused()) plan->name = request.fft;
    auto label = plan->describe();
    if (std::ranges::count(all, label, &Candidate::label) == 0) {
      all.push_back({std::move(label), std::move(plan)});
    }
  }
  // The third axis does not suit the fused path.
  if (all.empty()) return candidates_for(context, device, request, false);
  return all;
}

bool needs_no_library(const Candidate& candidate) {
  return candidate.plan && candidate.plan->scheme != PlaneScheme::by_library;
}

/// The fused path where it is measured to win: on NVIDIA's GPUs, with wide accesses and its own
/// planes. Its kernels are never built ahead.
std::size_t by_rule(const Context& context, const std::vector<Candidate>& candidates) {
  const auto fused =
      std::ranges::find_if(candidates, [](const auto& each) { return each.plan.has_value(); });
  if (fused == candidates.end() || context.options().prebuilt) return 0;
  const auto& plan = fused->plan;
  const bool wins = plan && plan->takes_ptx && needs_no_library(*fused) && plan->is_coalesced();
  return wins ? static_cast<std::size_t>(fused - candidates.begin()) : 0;
}

/// The key covers the candidates, so a release that has others measures again.
std::string key_of(const Context& context, const Request& request,
                   const std::vector<Candidate>& candidates) {
  const auto& shape = request.box;
  const auto& device = context.device();
  auto text = fmt::format("hartree tuning\n{}\n{}\n{}\n{}\n{} {} {} {} {} {}", device.backend,
                          device.name, device.driver, context.compiler_flags(), shape.mesh,
                          shape.in_place(), shape.is_double, request.has_default_physics,
                          request.shape.mesh, request.takes_extras);
  for (const auto& candidate : candidates) text += '\n' + candidate.label;
  return detail::cache_key(text);
}

/// The quickest candidate, among those for the limits that the kernels turned out to have.
struct Winner {
  std::size_t index;
  std::size_t max_group_size;
  std::size_t local_memory_bytes;
};

std::optional<Winner> stored_winner(const std::string& key) {
  const auto stored = detail::read_binary(key);
  if (!stored || stored->image.size() != sizeof(Winner)) return std::nullopt;
  Winner winner{};
  std::memcpy(&winner, stored->image.data(), sizeof winner);
  return winner;
}

template <class Real>
std::unique_ptr<Path<Real>> choose_as_requested(
    Context& context, const DeviceInfo& device, const Request& request,
    const std::function<std::unique_ptr<Path<Real>>(const Candidate&)>& make) {
  const bool is_host = device.dialect == Dialect::host;
  if (request.wants_fused() && is_host) {
    throw Unsupported{
        fmt::format("{} does not run on {}, which takes fftw", request.fft, device.id)};
  }
  if (is_host || (request.fft != "auto" && !request.wants_fused())) return make({request.fft});

  const auto candidates = candidates_for(context, device, request, request.wants_fused());
  const bool stores = context.options().caching == Caching::disk && !request.part;
  const auto key = key_of(
      context, request, candidates_for(context, context.device(), request, request.wants_fused()));
  const auto make_at = [&](std::size_t at) { return make(candidates.at(at)); };
  if (const auto winner = stores ? stored_winner(key) : std::nullopt) {
    try {
      auto limits = device;
      limits.max_group_size = std::min(limits.max_group_size, winner->max_group_size);
      limits.local_memory_bytes = std::min(limits.local_memory_bytes, winner->local_memory_bytes);
      const auto tuned = candidates_for(context, limits, request, request.wants_fused());
      if (winner->index < tuned.size()) return make(tuned[winner->index]);
    } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): its library has been removed
    }
  }
  if (!request.box.tune || request.part) {
    try {
      return make_at(by_rule(context, candidates));
    } catch (const Unsupported&) {
      // No library will serve, so the fused kernels must do all three axes.
      const auto alone = std::ranges::find_if(candidates, needs_no_library);
      if (alone == candidates.end()) throw;
      return make(*alone);
    }
  }

  const std::size_t winner = fastest<Real>(context, request.box, candidates.size(), make_at);
  if (stores && detail::cache_folder::is_writable()) {
    const std::array found{Winner{winner, device.max_group_size, device.local_memory_bytes}};
    const auto bytes = std::as_bytes(std::span{found});
    detail::write_binary(key, {.image = {bytes.begin(), bytes.end()}});
  }
  return make_at(winner);
}

/// A driver that refuses the extras' kernels still takes the others.
template <class Real>
std::unique_ptr<Path<Real>> choose(
    Context& context, Request request,
    const std::function<std::unique_ptr<Path<Real>>(const Candidate&)>& make) {
  const auto within = [&](const DeviceInfo& limits) {
    return choose_as_requested<Real>(context, limits, request, make);
  };
  try {
    return detail::within_real_limits(context, within);
  } catch (const CompileError&) {
    if (!request.takes_extras || kernels::extras_of(context).local_bytes == 0) throw;
  }
  request.takes_extras = false;
  return detail::within_real_limits(context, within);
}

}  // namespace

template <class Real>
std::unique_ptr<Path<Real>> choose_path(Context& context, const Problem& problem,
                                        const seam::FftShape& shape, const std::string& fft) {
  return choose<Real>(
      context, {shape, shape, problem.physics.is_default(), fft}, [&](const Candidate& candidate) {
        if (candidate.plan) return fused_path<Real>(context, problem, *candidate.plan);
        const bool is_host = context.device().dialect == Dialect::host;
        auto tiled = is_host ? tiled_path<Real>(context, problem, shape, fft) : nullptr;
        if (tiled) return tiled;
        return library_path<Real>(context, problem, shape, candidate.label);
      });
}

template <class Real>
std::unique_ptr<Path<Real>> choose_path(Context& context, const Convolution<Real>& convolution,
                                        const std::string& fft) {
  return choose<Real>(context, {convolution.shape, convolution.box, false, fft},
                      [&](const Candidate& candidate) {
                        return candidate.plan ? fused_path(context, convolution, *candidate.plan)
                                              : library_path(context, convolution, candidate.label);
                      });
}

template <class Real>
std::unique_ptr<Path<Real>> choose_path(Context& context, const Problem& problem,
                                        const Portion<Real>& portion, const std::string& fft) {
  const Request request{portion.shape, portion.planes, problem.physics.is_default(), fft,
                        portion.part};
  return choose<Real>(context, request, [&](const Candidate& candidate) {
    return candidate.plan ? fused_path<Real>(context, problem, *candidate.plan, &portion.lines)
                          : library_path(context, problem, portion, candidate.label);
  });
}

template std::unique_ptr<Path<float>> choose_path(Context&, const Problem&, const Portion<float>&,
                                                  const std::string&);
template std::unique_ptr<Path<double>> choose_path(Context&, const Problem&, const Portion<double>&,
                                                   const std::string&);
template std::unique_ptr<Path<float>> choose_path(Context&, const Problem&, const seam::FftShape&,
                                                  const std::string&);
template std::unique_ptr<Path<double>> choose_path(Context&, const Problem&, const seam::FftShape&,
                                                   const std::string&);
template std::unique_ptr<Path<float>> choose_path(Context&, const Convolution<float>&,
                                                  const std::string&);
template std::unique_ptr<Path<double>> choose_path(Context&, const Convolution<double>&,
                                                   const std::string&);

}  // namespace crosskern::hartree
