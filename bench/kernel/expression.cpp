#include "bench/kernel/expression.hpp"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <cmath>

#include "bench/kernel/spelling.hpp"
#include "crosskern/error.hpp"

namespace crosskern::user {
namespace {

using Node = Expression::Node;

/// It bounds the depth of the recursion.
constexpr std::size_t longest_text = 1000;

struct Function {
  std::size_t operands;
  void (*apply)(Column& first, const Column& second);
};

template <auto Operation>
Function function(std::size_t operands) {
  return {operands, [](Column& first, const Column& second) {
            for (std::size_t at = 0; at < first.size(); ++at)
              first[at] = Operation(first[at], second[at]);
          }};
}

const std::map<std::string, Function>& functions() {
  static const std::map<std::string, Function> all{
      {"+", function<std::plus<>{}>(2)},
      {"-", function<std::minus<>{}>(2)},
      {"*", function<std::multiplies<>{}>(2)},
      {"/", function<std::divides<>{}>(2)},
      {"<", function<std::less<>{}>(2)},
      {">", function<std::greater<>{}>(2)},
      {"<=", function<std::less_equal<>{}>(2)},
      {">=", function<std::greater_equal<>{}>(2)},
      {"==", function<std::equal_to<>{}>(2)},
      {"!=", function<std::not_equal_to<>{}>(2)},
      {"%", function<[](double a, double b) { return a - b * std::floor(a / b); }>(2)},
      {"pow", function<[](double a, double b) { return std::pow(a, b); }>(2)},
      {"min", function<[](double a, double b) { return std::min(a, b); }>(2)},
      {"max", function<[](double a, double b) { return std::max(a, b); }>(2)},
      {"floor", function<[](double a, double) { return std::floor(a); }>(1)},
      {"ceil", function<[](double a, double) { return std::ceil(a); }>(1)},
      {"abs", function<[](double a, double) { return std::abs(a); }>(1)},
      {"sqrt", function<[](double a, double) { return std::sqrt(a); }>(1)},
      {"exp", function<[](double a, double) { return std::exp(a); }>(1)},
      {"log", function<[](double a, double) { return std::log(a); }>(1)},
      {"sin", function<[](double a, double) { return std::sin(a); }>(1)},
      {"cos", function<[](double a, double) { return std::cos(a); }>(1)},
      {"tanh", function<[](double a, double) { return std::tanh(a); }>(1)}};
  return all;
}

template <class... Maps>
std::vector<std::string> keys_of(const Maps&... maps) {
  std::vector<std::string> keys;
  (std::ranges::transform(maps, std::back_inserter(keys),
                          [](const auto& each) { return each.first; }),
   ...);
  std::erase_if(keys,
                [](const std::string& key) { return std::ispunct(key[0]) != 0 && key[0] != '_'; });
  return keys;
}

class Parser {
 public:
  Parser(std::string_view text, const std::string& origin, std::set<std::string>& names)
      : text_{text}, rest_{text}, origin_{origin}, names_{names} {}

  Node whole() {
    if (text_.size() > longest_text) {
      throw InputError{
          fmt::format("{}: an expression has at most {} characters", origin_, longest_text)};
    }
    auto node = binary(0);
    if (!take("") || !rest_.empty()) fail("an operator");
    return node;
  }

 private:
  Node binary(std::size_t level) {
    static const std::vector<std::vector<std::string>> levels{
        {"<=", ">=", "==", "!=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}};
    if (level == levels.size()) return primary();
    for (auto node = binary(level + 1);;) {
      const auto sign =
          std::ranges::find_if(levels[level], [&](const auto& each) { return take(each); });
      if (sign == levels[level].end()) return node;
      Node parent{Node::Kind::function, 0, *sign};
      parent.operands.push_back(std::move(node));
      parent.operands.push_back(binary(level + 1));
      node = std::move(parent);
    }
  }

  Node primary() {
    if (take("-")) {
      Node difference{Node::Kind::function, 0, "-", {Node{}}};
      difference.operands.push_back(primary());
      return difference;
    }
    if (take("(")) return closed(")");
    if (!rest_.empty() && (rest_[0] == '.' || (rest_[0] >= '0' && rest_[0] <= '9')))
      return number();

    const auto length =
        std::ranges::find_if(rest_,
                             [](unsigned char c) { return c != '_' && std::isalnum(c) == 0; }) -
        rest_.begin();
    if (length == 0) fail("a number or a name");
    const std::string name{rest_.substr(0, length)};
    rest_.remove_prefix(length);
    if (take("(")) return call(name);
    names_.insert(name);
    if (!take("[")) return {Node::Kind::name, 0, name};
    Node element{Node::Kind::element, 0, name};
    element.operands.push_back(closed("]"));
    return element;
  }

  Node number() {
    Node node;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), node.number);
    if (error != std::errc{}) fail("a number");
    rest_.remove_prefix(end - rest_.begin());
    return node;
  }

  Node call(const std::string& name) {
    const auto known = functions().find(name);
    if (known == functions().end()) {
      throw InputError{fmt::format("{}: there is no function '{}'{}", origin_, name,
                                   suggestion(name, keys_of(functions())))};
    }
    Node node{Node::Kind::function, 0, name};
    if (known->second.operands == 2) node.operands.push_back(closed(","));
    node.operands.push_back(closed(")"));
    return node;
  }

  Node closed(const std::string& by) {
    auto node = binary(0);
    if (!take(by)) fail("'" + by + "'");
    return node;
  }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void fail(const std::string& wanted) const {
    throw InputError{fmt::format("{}: '{}' needs {} {}", origin_, text_, wanted,
                                 rest_.empty() ? "at its end" : fmt::format("before '{}'", rest_))};
  }

  std::string_view text_;
  std::string_view rest_;
  const std::string& origin_;
  std::set<std::string>& names_;
};

}  // namespace

Expression::Expression(const std::string& text, std::string origin)
    : text_{text}, origin_{std::move(origin)}, root_{Parser{text, origin_, names_}.whole()} {}

Column Expression::evaluate(const Scope& scope, std::size_t count) const {
  return evaluate(root_, scope, count);
}

Column Expression::evaluate(const Node& node, const Scope& scope, std::size_t count) const {
  if (node.kind == Node::Kind::number)
    return Column(count, node.number);  // NOLINT(*-braced-init-list)
  if (node.kind == Node::Kind::name) {
    if (scope.counters.contains(node.name)) return scope.counters.at(node.name);
    if (scope.numbers.contains(node.name))
      return Column(count, scope.numbers.at(node.name));  // NOLINT(*-braced-init-list)
    if (scope.arrays.contains(node.name)) {
      throw InputError{fmt::format("{0}: '{1}' is a buffer; write {1}[i]", origin_, node.name)};
    }
    throw InputError{fmt::format("{}: no number is named '{}' here{}", origin_, node.name,
                                 suggestion(node.name, keys_of(scope.numbers, scope.counters)))};
  }
  auto first = evaluate(node.operands.front(), scope, count);
  if (node.kind == Node::Kind::function) {
    functions().at(node.name).apply(
        first, node.operands.size() > 1 ? evaluate(node.operands.back(), scope, count) : first);
  } else if (scope.arrays.contains(node.name)) {
    scope.arrays.at(node.name)(first);
  } else {
    throw InputError{fmt::format("{}: no input buffer is named '{}' here{}", origin_, node.name,
                                 suggestion(node.name, keys_of(scope.arrays)))};
  }
  return first;
}

Column Expression::rounding(const Scope& scope, std::size_t count) const {
  auto [values, errors] = rounded(root_, scope, count);
  // Storing a value rounds it, and so does adding it to a sum.
  for (std::size_t at = 0; at < count; ++at) errors[at] += std::abs(values[at]);
  return errors;
}

Expression::Rounded Expression::rounded(const Node& node, const Scope& scope,
                                        std::size_t count) const {
  static const std::set<std::string> in_steps{
      "<", ">", "<=", ">=", "==", "!=", "%", "floor", "ceil"};
  if (node.kind != Node::Kind::function || in_steps.contains(node.name)) {
    return {evaluate(node, scope, count), Column(count)};
  }
  const auto first = rounded(node.operands.front(), scope, count);
  const auto second =
      node.operands.size() > 1 ? rounded(node.operands.back(), scope, count) : first;

  // An operand's error passes on by the derivative, which a small step in that operand gives.
  constexpr double step = 0x1p-24;
  const auto result_with = [&](double first_step, double second_step) {
    auto a = first.values;
    auto b = second.values;
    for (std::size_t at = 0; at < count; ++at) {
      a[at] += first_step * first.errors[at];
      b[at] += second_step * second.errors[at];
    }
    functions().at(node.name).apply(a, b);
    return a;
  };
  Rounded result{result_with(0, 0), Column(count)};
  const auto by_first = result_with(step, 0);
  const auto by_second = result_with(0, step);
  for (std::size_t at = 0; at < count; ++at) {
    const double value = result.values[at];
    const double passed_on =
        (std::abs(by_first[at] - value) + std::abs(by_second[at] - value)) / step;
    const bool is_exact = passed_on == 0 && value == std::trunc(value);  // As an index is
    if (!is_exact && std::isfinite(passed_on)) result.errors[at] = passed_on + std::abs(value);
  }
  return result;
}

std::size_t Expression::count(const Scope& scope) const {
  const double result = value(scope);
  if (!(result >= 1 && result <= 0x1p48) || result != std::floor(result)) {
    throw InputError{fmt::format("{}: '{}' is {}, and must be a whole number from 1 to 2^48{}",
                                 origin_, text_, result,
                                 result > 0 && result < 0x1p48 ? "; use ceil()" : "")};
  }
  return static_cast<std::size_t>(result);
}

}  // namespace crosskern::user
