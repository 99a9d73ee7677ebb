#include "bench/kernel/expression.hpp"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>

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

/// NaN unless both are whole numbers that a double holds exactly.
template <class Operation>
double bitwise(double a, double b) {
  const auto is_whole = [](double x) { return std::abs(x) <= 0x1p53 && x == std::trunc(x); };
  if (!is_whole(a) || !is_whole(b)) return std::nan("");
  return static_cast<double>(
      Operation{}(static_cast<std::int64_t>(a), static_cast<std::int64_t>(b)));
}

bool is_comparison(const Node& node) {
  static const std::set<std::string> signs{"<", ">", "<=", ">=", "==", "!="};
  return node.kind == Node::Kind::function && signs.contains(node.name);
}

bool is_in_name(unsigned char c) { return c == '_' || std::isalnum(c) != 0; }

template <class Test>
bool any_node(const Node& node, const Test& test) {
  return test(node) ||
         std::ranges::any_of(node.operands, [&](const Node& each) { return any_node(each, test); });
}

/// Takes a number as C writes it from the start of `text`. A leading zero makes none octal.
std::optional<double> take_number(std::string_view& text) {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  double value = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (is_hexadecimal ? 2 : 0), text.end(), value,
                      is_hexadecimal ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.begin());
  const auto suffix = text.substr(0, std::ranges::find_if_not(text, is_in_name) - text.begin());
  if (suffix == "f" || suffix == "F") {
    if (std::abs(value) > std::numeric_limits<float>::max()) return std::nullopt;
    value = static_cast<float>(value);
  } else if (suffix.find_first_not_of("uUlL") != std::string_view::npos) {
    return value;
  }
  text.remove_prefix(suffix.size());
  return value;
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
      {"//", function<[](double a, double b) { return std::floor(a / b); }>(2)},
      {"<<", function<[](double a, double b) { return a * std::exp2(b); }>(2)},
      {">>", function<[](double a, double b) { return std::floor(a / std::exp2(b)); }>(2)},
      {"&", function<bitwise<std::bit_and<>>>(2)},
      {"|", function<bitwise<std::bit_or<>>>(2)},
      {"&&", function<[](double a, double b) { return a != 0 && b != 0; }>(2)},
      {"||", function<[](double a, double b) { return a != 0 || b != 0; }>(2)},
      // The two halves of `c ? a : b`, which are added, so that the other half may be a NaN.
      {"?", function<[](double c, double a) { return c != 0 ? a : 0; }>(2)},
      {":", function<[](double c, double b) { return c != 0 ? 0 : b; }>(2)},
      {"pow", function<[](double a, double b) { return std::pow(a, b); }>(2)},
      {"min", function<[](double a, double b) { return std::min(a, b); }>(2)},
      {"max", function<[](double a, double b) { return std::max(a, b); }>(2)},
      {"floor", function<[](double a, double) { return std::floor(a); }>(1)},
      {"ceil", function<[](double a, double) { return std::ceil(a); }>(1)},
      {"round", function<[](double a, double) { return std::round(a); }>(1)},
      {"abs", function<[](double a, double) { return std::abs(a); }>(1)},
      {"sqrt", function<[](double a, double) { return std::sqrt(a); }>(1)},
      {"exp", function<[](double a, double) { return std::exp(a); }>(1)},
      {"log", function<[](double a, double) { return std::log(a); }>(1)},
      {"log2", function<[](double a, double) { return std::log2(a); }>(1)},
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
    auto node = choice();
    if (!take("") || !rest_.empty()) fail("an operator");
    return node;
  }

 private:
  [[nodiscard]] Node operation(const std::string& sign, Node first, Node second) const {
    Node node{.kind = Node::Kind::function, .name = sign, .is_in_index = open_indices_ > 0};
    node.operands.push_back(std::move(first));
    node.operands.push_back(std::move(second));
    return node;
  }

  Node choice() {
    auto condition = binary(0);
    if (!take("?")) return condition;
    // Each choice has its condition twice, so choices within conditions would grow without bound.
    if (any_node(condition, [](const Node& node) { return node.name == "?"; })) {
      throw InputError{
          fmt::format("{}: a condition cannot hold another '?'; use && and ||", origin_)};
    }
    auto if_true = operation("?", condition, closed(":"));
    return operation("+", std::move(if_true), operation(":", std::move(condition), choice()));
  }

  Node binary(std::size_t level) {
    static const std::vector<std::vector<std::string>> levels{{"||"},
                                                              {"&&"},
                                                              {"<=", ">=", "==", "!=", "<", ">"},
                                                              {"|"},
                                                              {"&"},
                                                              {"<<", ">>"},
                                                              {"+", "-"},
                                                              {"*", "//", "/", "%"}};
    if (level == levels.size()) return primary();
    for (auto node = binary(level + 1);;) {
      const auto sign =
          std::ranges::find_if(levels[level], [&](const auto& each) { return take_sign(each); });
      if (sign == levels[level].end()) return node;
      node = operation(*sign, std::move(node), binary(level + 1));
    }
  }

  bool take_sign(std::string_view sign) {
    take("");
    const auto word = rest_.substr(0, std::ranges::find_if_not(rest_, is_in_name) - rest_.begin());
    if ((sign == "&&" && word == "and") || (sign == "||" && word == "or")) return take(word);
    const bool is_half_of_another =
        (sign == "&" && rest_.starts_with("&&")) || (sign == "|" && rest_.starts_with("||"));
    return !is_half_of_another && take(sign);
  }

  Node primary() {
    if (take("-")) return operation("-", {}, primary());
    if (take("!")) {
      auto negation = operation("==", {}, primary());
      negation.is_in_brackets = true;
      return negation;
    }
    if (take("(")) return closed(")");
    if (!rest_.empty() && (rest_[0] == '.' || (rest_[0] >= '0' && rest_[0] <= '9')))
      return number();

    const auto length = std::ranges::find_if_not(rest_, is_in_name) - rest_.begin();
    if (length == 0) fail("a number or a name");
    const std::string name{rest_.substr(0, length)};
    rest_.remove_prefix(length);
    if (take("(")) return call(name);
    names_.insert(name);
    if (!take("[")) return {Node::Kind::name, 0, name};
    Node element{Node::Kind::element, 0, name};
    ++open_indices_;
    element.operands.push_back(closed("]"));
    --open_indices_;
    return element;
  }

  Node number() {
    const auto value = take_number(rest_);
    if (!value) fail("a number");
    return {Node::Kind::number, *value};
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
    auto node = choice();
    if (!take(by)) fail("'" + by + "'");
    node.is_in_brackets = true;
    return node;
  }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void fail(const std::string& wanted) const {
    if (rest_.starts_with('^')) {
      throw InputError{fmt::format("{}: '{}' has a ^; write a power as pow(x, 2)", origin_, text_)};
    }
    throw InputError{fmt::format("{}: '{}' needs {} {}", origin_, text_, wanted,
                                 rest_.empty() ? "at its end" : fmt::format("before '{}'", rest_))};
  }

  std::string_view text_;
  std::string_view rest_;
  const std::string& origin_;
  std::set<std::string>& names_;
  std::size_t open_indices_ = 0;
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
    if (scope.rounds_in_indices && node.is_in_index && node.name == "/") {
      for (auto& value : first) value = std::trunc(value);
    }
  } else if (scope.arrays.contains(node.name)) {
    scope.arrays.at(node.name)(first);
  } else {
    if (scope.arrays.empty() && scope.counters.empty()) {
      throw InputError{fmt::format("{}: only a buffer's 'values' and 'expect' can read {}[...]",
                                   origin_, node.name)};
    }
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
  static const std::set<std::string> in_steps{"%",  "//", ">>",    "&",    "|",
                                              "&&", "||", "floor", "ceil", "round"};
  if (node.kind != Node::Kind::function || is_comparison(node) || in_steps.contains(node.name)) {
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

std::size_t Expression::count(const Scope& scope, std::size_t least) const {
  const double result = value(scope);
  if (!(result >= static_cast<double>(least) && result <= 0x1p48) || result != std::floor(result)) {
    throw InputError{fmt::format("{}: '{}' is {}, and must be a whole number from {} to 2^48{}",
                                 origin_, text_, result, least,
                                 result > 0 && result < 0x1p48 ? "; use ceil()" : "")};
  }
  return static_cast<std::size_t>(result);
}

bool Expression::divides_in_an_index() const {
  return any_node(root_, [](const Node& node) { return node.is_in_index && node.name == "/"; });
}

bool Expression::chains_comparisons() const {
  return any_node(root_, [](const Node& node) {
    return is_comparison(node) && is_comparison(node.operands[0]) &&
           !node.operands[0].is_in_brackets;
  });
}

std::optional<double> literal_value(std::string_view text) {
  while (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (std::uint64_t octal = 0;
      text.starts_with('0') &&
      std::from_chars(text.begin(), text.end(), octal, 8).ptr == text.end()) {
    return sign * static_cast<double>(octal);
  }
  const auto value = take_number(text);
  return value && text.empty() ? std::optional{sign * *value} : std::nullopt;
}

}  // namespace crosskern::user
