#include "crosskern/cache.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <optional>

#include "cli/command.hpp"
#include "compare/results/system.hpp"
#include "compare/results/table.hpp"

namespace crosskern::cli {
namespace {

Status describe(bool json, std::optional<std::size_t> removed) {
  const auto info = cache_info();
  const auto directory = info.directory.string();
  if (json) {
    using report::to_json;
    std::vector<std::pair<std::string, std::string>> keys{
        {"directory", directory.empty() ? "null" : to_json(directory)},
        {"entries", to_json(info.entries)},
        {"bytes", to_json(info.bytes)},
        {"limit_bytes", to_json(info.limit_bytes)}};
    if (removed) keys.emplace_back("removed", to_json(*removed));
    fmt::print("{}", report::document_text({}, keys));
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
              [&invocation] { return describe(invocation.json, std::nullopt); });
  add_command(cache, invocation, "clear", "Remove its entries, and no other file",
              [&invocation] { return describe(invocation.json, clear_cache()); });
}

}  // namespace crosskern::cli
