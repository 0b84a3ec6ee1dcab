#include "ocltune/draft/extents.hpp"

#include <algorithm>
#include <cstdlib>

namespace ocltune {
namespace {

/// Variables may be defined by one another.
constexpr int most_substitutions = 8;

std::vector<Tokens> split(const Tokens& tokens, const std::string& separator) {
  std::vector<Tokens> parts(1);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == separator) {
      parts.emplace_back();
      continue;
    }
    const std::size_t last = std::min(closing_bracket(tokens, at), tokens.size() - 1);
    for (; at < last; ++at) parts.back().push_back(tokens[at]);
    parts.back().push_back(tokens[last]);
  }
  return parts;
}

}  // namespace

std::optional<std::int64_t> integer_literal(const std::string& token) {
  char* end = nullptr;
  const std::int64_t number = std::strtoll(token.c_str(), &end, 0);
  const bool is_whole =
      end != token.c_str() && std::string_view(end).find_first_not_of("uUlL") == std::string::npos;
  return is_whole && number < (std::int64_t{1} << 40) ? std::optional(number) : std::nullopt;
}

std::optional<std::string> as_expression(TokenSpan tokens, const Symbols& symbols) {
  std::string text;
  for (const std::string& token : tokens) {
    if (const auto number = integer_literal(token)) {
      text += std::to_string(*number);
    } else if (symbols.contains(token)) {
      text += symbols.at(token);
    } else if (token == "(" || token == ")") {
      text += token;
    } else if (token == "+" || token == "-" || token == "*" || token == "/" || token == ">>") {
      text += " " + (token == "/" ? "//" : token) + " ";
    } else {
      return std::nullopt;
    }
  }
  return text.empty() ? std::nullopt : std::optional(text);
}

std::string product_text(Extents::Product product) {
  if (product.size() > 1) std::erase(product, "1");
  std::string text;
  for (const std::string& factor : product) {
    const bool is_compound = product.size() > 1 && factor.find(' ') != std::string::npos;
    text += (text.empty() ? "" : " * ") + (is_compound ? "(" + factor + ")" : factor);
  }
  return text.empty() ? "1" : text;
}

std::optional<Extents::Product> Extents::checked_limit(const Tokens& value) const {
  for (Tokens limit : body_.limits(value)) {
    if (limit.size() == 1 && !as_expression(limit, sizes_)) limit = body_.first_value(limit[0]);
    const std::optional<std::string> whole = as_expression(limit, sizes_);
    if (!whole) continue;
    if (whole->find_first_of("+-/>") != std::string::npos) return Product{*whole};
    Product product;
    for (const Tokens& factor : split(limit, "*")) {
      product.push_back(as_expression(factor, sizes_).value_or("1"));
    }
    std::ranges::sort(product);
    return product;
  }
  return std::nullopt;
}

std::optional<Extents::Product> Extents::of(const Tokens& index, int depth) const {
  if (index.empty() || depth > most_substitutions) return std::nullopt;
  if (assumed_.contains(index)) return assumed_.at(index);
  if (index.size() == 1) {
    if (const auto number = integer_literal(index[0])) return Product{std::to_string(*number + 1)};
    if (auto limit = checked_limit(index)) return limit;
    // A variable that starts at a number goes on to others.
    const Tokens value = body_.first_value(index[0]);
    return as_expression(value, {}) ? std::nullopt : of(value, depth + 1);
  }
  if (index[0] == "(" && closing_bracket(index, 0) == index.size() - 1) {
    return of({index.begin() + 1, index.end() - 1}, depth + 1);
  }
  // In `row * cols + col`, the term with the most factors spans the rest.
  std::vector<Tokens> longest;
  for (const Tokens& term : split(index, "+")) {
    std::vector<Tokens> factors = split(term, "*");
    if (factors.size() > longest.size()) longest = std::move(factors);
  }
  return longest.size() > 1 ? of_product(longest, depth) : std::nullopt;
}

std::optional<Extents::Product> Extents::of_product(const std::vector<Tokens>& factors,
                                                    int depth) const {
  Product product;
  bool has_index = false;
  for (const Tokens& factor : factors) {
    if (const auto stride = as_expression(factor, sizes_)) {
      product.push_back(*stride);
      continue;
    }
    const std::optional<Product> extent = has_index ? std::nullopt : of(factor, depth + 1);
    if (!extent) return std::nullopt;
    product.insert(product.end(), extent->begin(), extent->end());
    has_index = true;
  }
  std::ranges::sort(product);
  return has_index ? std::optional(product) : std::nullopt;
}

}  // namespace ocltune
