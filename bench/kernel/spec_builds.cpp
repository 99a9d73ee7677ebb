#include "bench/kernel/spec_builds.hpp"

#include <tuple>

namespace crosskern::user {
namespace {

void read_files(const Entry& entry, BuildSpec& build) {
  static const std::set<std::filesystem::path> of_binaries{".cubin", ".fatbin", ".ptx", ".bin"};
  build.sources.clear();
  build.binary.clear();
  build.is_portable = entry.key() == "portable";
  const auto files = entry.list();
  for (const auto& file : files) {
    if (entry.key() != "binary" && !of_binaries.contains(file.path().extension())) {
      build.sources.push_back(file.path());
    } else if (files.size() == 1) {
      build.binary = file.path();
    } else {
      file.fail("a binary cannot be joined with other files");
    }
  }
}

FixedDefine read_fixed_define(const Entry& entry) {
  check_name(entry.key(), entry);
  if (entry.node().is_array()) {
    entry.fail(
        "only the spec's top-level 'defines' can be swept; refer to one of them with { value = "
        "\"NAME\" }");
  }
  if (!entry.node().is_table()) return {.text = entry.macro_text()};
  entry.allow({"value"});
  return {.formula = entry.at("value").expression()};
}

/// Flags that name a macro, a folder or a header move to where the rest of the spec has those, so
/// that their paths are relative to the spec and the cache sees them.
void read_flags(const Entry& entry, BuildSpec& build) {
  std::vector<std::string> words;
  const bool is_empty = entry.node().is_array() && entry.node().as_array()->empty();
  for (const auto& each : is_empty ? std::vector<Entry>{} : entry.list()) {
    std::istringstream line{each.text()};
    for (std::string word; line >> word;) words.push_back(word);
  }
  build.flags.clear();
  std::vector<std::filesystem::path> headers;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const auto& flag = words[at];
    const auto operand = [&](std::size_t length) {
      if (flag.size() > length) return flag.substr(length);
      if (++at == words.size()) entry.fail(fmt::format("the flag {} needs a value", flag));
      return words[at];
    };
    if (flag.starts_with("-I")) {
      build.include_folders.push_back(entry.path_of(operand(2)));
    } else if (flag == "-include") {
      headers.push_back(entry.path_of(operand(flag.size())));
    } else if (flag.starts_with("-D")) {
      const auto macro = operand(2);
      const auto equals = macro.find('=');
      check_name(macro.substr(0, equals), entry);
      build.defines[macro.substr(0, equals)] = {
          .text = equals == std::string::npos ? "1" : macro.substr(equals + 1)};
    } else {
      build.flags.push_back(flag);
    }
  }
  if (!build.sources.empty())
    build.sources.insert(build.sources.begin(), headers.begin(), headers.end());
}

}  // namespace

std::optional<Entry> api_table(const Entry& table, Dialect api) {
  const auto entry = table.find(key_of(api));
  return entry && entry->node().is_table() ? entry : std::nullopt;
}

BuildSpec read_usual_build(const Entry& root, Dialect api) {
  BuildSpec build{.api = api};
  for (const auto& folder : root.list_at("include")) build.include_folders.push_back(folder.path());
  for (const auto& define : root.members_at("defines")) {
    if (define.node().is_table()) build.defines[define.key()] = read_fixed_define(define);
  }
  return read_build(root, build);
}

BuildSpec read_build(const Entry& table, BuildSpec build) {
  const auto own = api_table(table, build.api);
  const auto files = own ? own->one_of({"source", "binary"}) : table.find(key_of(build.api));
  const auto portable = table.find("portable");
  if (files && portable) {
    files->fail(fmt::format("'portable' and '{}' exclude each other", files->key()));
  }
  if (files || portable) read_files(files ? *files : *portable, build);
  if (!own) return build;

  std::vector<std::string> keys{"source", "binary",    "include", "defines", "flags",
                                "math",   "arguments", "kernel",  "launch"};
  if (build.api == Dialect::cuda) keys.emplace_back("compiler");
  own->allow(keys);
  for (const auto& folder : own->list_at("include")) build.include_folders.push_back(folder.path());
  for (const auto& define : own->members_at("defines")) {
    build.defines[define.key()] = read_fixed_define(define);
  }
  if (const auto flags = own->find("flags")) read_flags(*flags, build);
  if (const auto math = own->find("math")) build.own_math = math->choice({"common", "own"}) == 1;
  if (const auto compiler = own->find("compiler")) {
    build.compiler =
        compiler->choice({"nvrtc", "nvcc"}) == 0 ? CudaCompiler::nvrtc : CudaCompiler::nvcc;
  }
  for (const char* key : {"defines", "flags", "math", "compiler"}) {
    const auto entry = own->find(key);
    if (entry && !build.binary.empty()) {
      entry->fail(fmt::format("a binary is compiled already, so '{}' would have no effect", key));
    }
  }
  return build;
}

bool is_same_build(const BuildSpec& a, const BuildSpec& b) {
  const auto plain = [](const BuildSpec& build) {
    return std::tie(build.api, build.sources, build.binary, build.is_portable,
                    build.include_folders, build.flags, build.own_math, build.compiler);
  };
  const auto spelling = [](const auto& define) {
    const auto& [text, formula] = define.second;
    return std::tuple{define.first, text, formula ? formula->text() : ""};
  };
  return plain(a) == plain(b) && std::ranges::equal(a.defines, b.defines, {}, spelling, spelling);
}

}  // namespace crosskern::user
