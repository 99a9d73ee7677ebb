#include "crosskern/cache.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>
#include <optional>

#include "compare/results/system.hpp"
#include "cli/command.hpp"

namespace crosskern::cli {
namespace {

Status report(bool json, std::optional<std::size_t> removed) {
  const auto info = cache_info();
  const auto directory = info.directory.string();
  if (json) {
    auto document = bench::document({});
    document["directory"] = nullptr;
    if (!directory.empty()) document["directory"] = directory;
    document["entries"] = info.entries;
    document["bytes"] = info.bytes;
    document["limit_bytes"] = info.limit_bytes;
    if (removed) document["removed"] = *removed;
    print_json(document);
    return Status::done;
  }
  constexpr double mebibyte = 1 << 20;
  fmt::print("folder   {}\n", directory.empty() ? "none; set CROSSKERN_CACHE_DIR" : directory);
  if (removed) fmt::print("removed  {}\n", *removed);
  fmt::print("entries  {}\nsize     {:.2f} of {:g} MiB\n", info.entries,
             static_cast<double>(info.bytes) / mebibyte,
             static_cast<double>(info.limit_bytes) / mebibyte);
  return Status::done;
}

}  // namespace

void add_cache(CLI::App& app, Invocation& invocation) {
  auto& cache = *app.add_subcommand("cache", "Describe or empty the cache of compiled programs");
  cache.require_subcommand(0, 1);
  cache.add_flag("--json", invocation.json, "Print one JSON document instead of text");
  add_command(cache, invocation, "info", "Show its folder and its size",
              [&invocation] { return report(invocation.json, std::nullopt); });
  add_command(cache, invocation, "clear", "Remove its entries, and no other file",
              [&invocation] { return report(invocation.json, clear_cache()); });
}

}  // namespace crosskern::cli
