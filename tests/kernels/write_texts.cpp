// Usage: kernel-texts TARGET FOLDER
// Writes each kernel text as the library would give it to the compiler of a described GPU, for
// scripts/test-drivers to compile.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "bench/micro/kernels.hpp"
#include "runtime/cache_sweep.hpp"
#include "runtime/kernel_text.hpp"
#include "tests/kernels/described_gpus.hpp"
#include "workloads/hartree/fused/program.hpp"
#include "workloads/kernels.hpp"
#include "workloads/turbulence/chain_kernels.hpp"

namespace crosskern::test {
namespace {

using namespace cpu_kernels;
using Sources = std::map<std::string, Source>;

void add_variants(const DeviceInfo& device, Sources& sources) {
  for (const auto& variant : kernels::variants()) {
    // The chains take further defines, in add_chain().
    if (variant.name == "chain") continue;
    sources[fmt::format("{}-{}", variant.name, variant.define)] =
        kernels::source(variant, device.dialect, kernels::group_size(device));
  }
}

/// Every set of stages that a routine or a step runs.
std::vector<int> all_chains() {
  std::vector<int> chains{STAGE_STRAIN, STAGE_STRAIN | STAGE_FULL, STAGE_TKEMY};
  for (const int others : {0, STAGE_STRAIN | STAGE_HORIZONTAL | STAGE_TKEMY,
                           STAGE_STRAIN | STAGE_MIXING, STAGE_STRAIN | STAGE_FULL | STAGE_MIXING}) {
    chains.push_back(others | STAGE_BRUVAIS);
    chains.push_back(others | STAGE_BRUVAIS | STAGE_MOIST);
  }
  return chains;
}

/// The stages' last results, or also those that one stage gives the next.
int outputs_of(int stages, bool has_all) {
  const auto if_any = [&](int wanted, int slots) { return (stages & wanted) != 0 ? slots : 0; };
  const int coefficients =
      if_any(STAGE_HORIZONTAL | STAGE_MIXING, 1 << slot_horizontal_momentum) |
      if_any(STAGE_TKEMY | STAGE_MIXING, 1 << slot_vertical_momentum | 1 << slot_vertical_scalar) |
      if_any(STAGE_TKEMY, 1 << slot_vertical_tke | 1 << slot_tendency);
  if (coefficients != 0 && !has_all) return coefficients;
  return coefficients | if_any(STAGE_MIXING, 1 << slot_richardson) |
         if_any(STAGE_TRACER, 1 << slot_horizontal_tracer) |
         if_any(STAGE_STRAIN, 1 << slot_horizontal_deformation | 1 << slot_vertical_deformation) |
         if_any(STAGE_BRUVAIS, 1 << slot_buoyancy);
}

/// What a large grid's kernels are compiled for, beside the stages.
struct GridForm {
  const char* name;
  int levels;
  bool fills;
  bool has_all_outputs;
  turbulence::StripConditions conditions;
};

constexpr std::array grid_forms{GridForm{"filled", 45, true, false, {.arrays_are_aligned = true}},
                                GridForm{"raised", 45, false, true, {.has_raised_ground = true}},
                                GridForm{"tall", 100, false, false, {}}};

void add_chain(const DeviceInfo& device, const kernels::Variant& variant, Sources& sources) {
  const auto chains = all_chains();
  const auto stages = std::ranges::find(chains, variant.define, turbulence::variant_of);
  if (stages == chains.end()) throw Error{fmt::format("all_chains() lacks {}", variant.define)};
  turbulence::ChainPlan plan{};
  plan.stages = *stages;
  plan.nx = 512;
  plan.moisture = 3;
  plan.seeks_ice = 1;
  const auto tiles = [&](bool is_fixed) {
    auto source = kernels::source(variant, device.dialect, kernels::group_size(device));
    source.defines.merge(turbulence::tile_defines(device, plan, plan.writes, is_fixed));
    return source;
  };
  sources[fmt::format("chain-{}", variant.define)] = tiles(false);
  for (const auto& form : grid_forms) {
    const bool is_step = (*stages & (STAGE_HORIZONTAL | STAGE_MIXING)) != 0;
    plan.stages = *stages | (is_step && form.has_all_outputs ? STAGE_TRACER : 0);
    plan.nz = form.levels;
    plan.fills = form.fills;
    plan.writes = outputs_of(plan.stages, form.has_all_outputs);
    const auto name = fmt::format("{}-{}", variant.define, form.name);
    auto strips = turbulence::strips_suit(device, plan.stages)
                      ? turbulence::plan_strips(device, plan, form.conditions)
                      : std::nullopt;
    if (strips) {
      strips->defines[std::string{variant.define}] = "1";
      sources["strips-" + name] = kernels::specialised("strips", device.dialect, strips->defines);
    }
    // Where strips serve, the tiles' largest form stands for columns too tall for a strip.
    if (!strips || form.has_all_outputs) sources["chain-" + name] = tiles(true);
  }
}

std::map<std::string, hartree::Pass> passes_of(hartree::PlaneScheme scheme) {
  using hartree::Pass;
  std::map<std::string, Pass> passes{{"lines", Pass::lines}};
  if (scheme == hartree::PlaneScheme::whole) passes["whole"] = Pass::whole;
  if (scheme == hartree::PlaneScheme::chained) passes["chained"] = Pass::chained;
  if (scheme == hartree::PlaneScheme::two_passes)
    passes.insert({{"rows", Pass::rows}, {"columns", Pass::columns}});
  return passes;
}

/// The plan that a solve takes without tuning.
void add_fused(const DescribedGpu& gpu, const seam::FftShape& box, bool is_isolated,
               Sources& sources) {
  auto shape = box;
  for (auto& length : shape.mesh) length *= is_isolated ? 2 : 1;
  const auto name =
      fmt::format("fused-{}-{}-{}", fmt::join(box.mesh, "x"), box.is_double ? "double" : "single",
                  is_isolated ? "isolated" : "periodic");
  const auto plan = hartree::plan_fused(gpu.device, shape, box, {.extras = gpu.extras});
  if (!plan) throw Error{name + " has no plan"};
  for (const auto& [pass_name, pass] : passes_of(plan->scheme)) {
    sources[fmt::format("{}-{}", name, pass_name)] =
        hartree::fused_source(*plan, pass, gpu.device.dialect);
  }
  if (is_isolated) return;
  sources[name + "-lines-any-physics"] =
      hartree::fused_source(*plan, hartree::Pass::lines, gpu.device.dialect, true);
  const hartree::PartOfMesh part{box.mesh[2], box.spectrum_row() * box.mesh[1]};
  sources[name + "-lines-of-a-rank"] = hartree::fused_source(
      hartree::plan_fused(gpu.device, shape, box, {.extras = gpu.extras, .part = part})
          .value_or(*plan),
      hartree::Pass::lines, gpu.device.dialect);
}

Sources sources_for(const DescribedGpu& gpu) {
  const auto& device = gpu.device;
  Sources sources{{"cache-sweep", CacheSweep::source()},
                  {"microbenchmarks", micro::kernel_source(kernels::group_size(device))}};
  add_variants(device, sources);
  for (const auto& variant : kernels::variants()) {
    if (variant.name == "chain") add_chain(device, variant, sources);
  }
  for (const Mesh& mesh : {Mesh{64, 64, 64}, Mesh{96, 96, 96}, Mesh{128, 128, 128},
                           Mesh{180, 180, 140}, Mesh{256, 256, 256}, Mesh{512, 512, 512}}) {
    for (const bool is_double : {false, true}) {
      for (const bool is_isolated : {false, true})
        add_fused(gpu, {mesh, Layout::dense, is_double}, is_isolated, sources);
    }
  }
  std::erase_if(sources, [&](const auto& named) {
    return !device.has_double && named.second.defines.contains("DOUBLE_PRECISION");
  });
  return sources;
}

/// Forms that come to the same text are written once.
void write_texts(const DescribedGpu& gpu, const std::filesystem::path& folder) {
  create_directories(folder);
  std::set<std::string> written;
  for (const auto& [name, source] : sources_for(gpu)) {
    const auto [text, is_new] = written.insert(detail::kernel_text(source, gpu.device.dialect));
    if (!is_new) continue;
    std::ofstream file{folder / name};
    if (!(file << *text << std::flush)) throw Error{"cannot write " + (folder / name).string()};
  }
}

}  // namespace
}  // namespace crosskern::test

int main(int count, char** arguments) try {
  if (count != 3) throw crosskern::InputError{"usage: kernel-texts TARGET FOLDER"};
  crosskern::test::write_texts(crosskern::test::described_gpu(arguments[1]), arguments[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "kernel-texts: %s\n", error.what());
  return 1;
}
