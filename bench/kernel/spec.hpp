#pragma once
// What a kernel's spec file says. docs/kernel.md defines it.

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bench/kernel/element.hpp"
#include "bench/kernel/expression.hpp"

namespace crosskern::user {

enum class Role { scalar, in, out, inout };

/// A scalar's value, a buffer's content or its expected content. One member is set.
struct Content {
  std::optional<Expression> formula{};
  std::optional<Expression> terms{};  ///< Goes with `formula`, which is then summed over j
  std::filesystem::path file{};
  std::optional<std::array<double, 2>> random{};
};

struct ArgumentSpec {
  std::string name;
  std::string origin;  ///< As "spec.toml:12"
  Element type = Element::float32;
  Role role = Role::scalar;
  std::optional<Expression> length{};  ///< Or else that of its file
  Content input{};
  std::uint64_t seed = 0;
  std::optional<Content> expected{};
  double tolerance = 0;
  std::optional<double> typical{};  ///< Or else the median of its magnitudes

  [[nodiscard]] bool is_input() const { return role == Role::in || role == Role::inout; }
  [[nodiscard]] bool is_output() const { return role == Role::out || role == Role::inout; }
};

/// A size or a define, with the values that it is swept over.
struct Variable {
  std::string name;
  std::vector<std::string> values;
};

using Extents = std::vector<Expression>;

struct Spec {
  std::filesystem::path path;
  std::string text;                    ///< The file's, as it was read
  std::vector<std::string> overrides;  ///< Those that it was read with
  std::string kernel;
  std::filesystem::path cuda{}, opencl{}, portable{};
  std::vector<std::filesystem::path> include_folders{};
  std::vector<Variable> sizes{};
  std::vector<Variable> defines{};
  std::set<std::string>
      changes_result{};  ///< Defines, and "group", across which results may differ
  std::vector<Extents> group_sizes{};
  Extents extent{};
  bool extent_is_groups = false;  ///< Or else items, which are rounded up to whole groups
  std::vector<ArgumentSpec> arguments{};
  double time_limit_s = 30;
};

/// Each override is as "n=1024" or "TILE=8,16". Throws InputError, with the line.
Spec read_spec(const std::filesystem::path& path, const std::vector<std::string>& overrides = {});

/// The same, from the text that `path` had. The files that it names need no longer exist.
Spec parse_spec(const std::string& text, const std::filesystem::path& path,
                const std::vector<std::string>& overrides);

}  // namespace crosskern::user
