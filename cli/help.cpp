#include "cli/help.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <string>
#include <vector>

namespace crosskern::cli {
namespace {

struct HelpEnding {
  std::string terms;
  std::vector<std::string> examples;  // Each without the program's name
};

std::map<std::string, HelpEnding> help_endings() {
  const std::string scenarios =
      "A scenario says what is kept between calls:\n"
      "  cold      Nothing: a new process, with the compilers' caches empty\n"
      "  cached    The compilers' caches, but the process is new\n"
      "  per-call  The open device; each call allocates, compiles and frees\n"
      "  warm      Kernels and buffers too; each call copies its data in and out\n"
      "  resident  The data too, on the device\n";
  const std::string rows = "A row is one device's time for one way to do the work.\n";
  return {
      {"crosskern", {"Each command has its own --help.\n", {"devices", "compare"}}},
      {"devices", {"Give an id from this list to another command with --device.\n", {"devices"}}},
      {"check", {"", {"check", "check --device opencl:0 --only fused"}}},
      {"compare",
       {"The workloads:\n"
        "  hartree            Solves Poisson's equation as the materials code SIESTA does\n"
        "  hartree-reduction  The part of hartree between its two Fourier transforms\n"
        "  turbulence         Computes the mixing coefficients of the weather model BRAMS\n"
        "  mxdefm             One routine of turbulence\n"
        "fused is crosskern's own transform kernels, at their best on each API.\n"
        "fused-same is those kernels with the same source on both APIs.\n" +
            rows + scenarios,
        {"compare", "compare hartree --size 128 --scenario resident --save hartree.json"}}},
      {"profile",
       {"The program runs several times, unless --runs 1 is given.\n",
        {"profile -- ./app 4096", "profile --vs './app-opencl 4096' -- ./app-cuda 4096"}}},
      {"bench",
       {"An experiment prints a table for each scenario, with a row for each variant and size.\n"
        "A variant is one way to do the operation, such as copying pinned or pageable memory.\n",
        {"bench", "bench transfer --size 4096 --size 64MiB --save transfers.json"}}},
      {"advise",
       {"It measures this machine's copies and launches, and adds them up for your routine.\n"
        "Give --cpu-ms, and either --profile or all of --up, --down, --calls and one of\n"
        "--device-ms and --touched.\n",
        {"advise --up 8MiB --down 8MiB --cpu-ms 12 --device-ms 0.2 --calls 50"}}},
      {"reproduce",
       {"mxdefm is a turbulence routine of the weather model BRAMS, and hartree is SIESTA's solver "
        "of\n"
        "Poisson's equation.\n",
        {"reproduce mxdefm --size 40x50x50", "reproduce hartree --max-points 25 --no-energy"}}},
      {"hartree",
       {"",
        {"hartree siesta.DRHO --output potential.cube",
         "hartree density.npy --cell 10,10,24 --axis-order xyz --boundary slab"}}},
      {"turbulence", {"", {"turbulence data/brams/chain_idiffk1 --output results --check"}}},
      {"kernel",
       {"A spec names a kernel's files, arguments and launch. A setting is one choice of its "
        "defines,\n"
        "and a sweep tries several.\n" +
            rows + scenarios,
        {"kernel --init", "kernel saxpy.toml --set n=1e4,1e6 --scenario warm"}}},
      {"show", {"", {"show results.json --details"}}},
      {"report", {"", {"report hartree.json transfers.json --output report.html"}}},
      {"diff",
       {"The files come from --save. " + rows, {"diff before.json after.json --threshold 15"}}},
      {"cache", {"", {"cache info", "cache clear"}}},
      {"info", {"", {"cache info"}}},
      {"clear", {"", {"cache clear"}}}};
}

}  // namespace

void add_help_endings(CLI::App& app) {
  const auto endings = help_endings();
  for (std::vector<CLI::App*> commands{&app}; !commands.empty();) {
    auto& command = *commands.back();
    commands.pop_back();
    const auto& [terms, examples] = endings.at(command.get_name());
    command.footer(fmt::format("{}{}For example:\n  crosskern {}", terms, terms.empty() ? "" : "\n",
                               fmt::join(examples, "\n  crosskern ")));
    for (auto* const inner : command.get_subcommands({})) commands.push_back(inner);
  }
}

}  // namespace crosskern::cli
