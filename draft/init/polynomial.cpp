#include "ocltune/draft/init/polynomial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace ocltune {

Polynomial::Polynomial(std::int64_t number) { add({}, number); }

Polynomial Polynomial::name(const std::string& text) {
  Polynomial result;
  result.add({text}, 1);
  return result;
}

void Polynomial::add(Product product, std::int64_t coefficient) {
  std::ranges::sort(product);
  std::int64_t& sum = terms_[product];
  // A hash function's arithmetic wraps around, and is no index.
  __builtin_add_overflow(sum, coefficient, &sum);
  if (sum == 0) terms_.erase(product);
}

Polynomial operator+(Polynomial left, const Polynomial& right) {
  for (const auto& [product, coefficient] : right.terms_) left.add(product, coefficient);
  return left;
}

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
  Polynomial result;
  for (const auto& [first, first_coefficient] : left.terms_) {
    for (const auto& [second, second_coefficient] : right.terms_) {
      Polynomial::Product product = first;
      product.insert(product.end(), second.begin(), second.end());
      std::int64_t coefficient = 0;
      __builtin_mul_overflow(first_coefficient, second_coefficient, &coefficient);
      result.add(std::move(product), coefficient);
    }
  }
  return result;
}

std::optional<std::int64_t> Polynomial::number() const {
  if (terms_.empty()) return 0;
  return terms_.rbegin()->first.empty() ? std::optional(terms_.begin()->second) : std::nullopt;
}

bool Polynomial::has_name(const std::function<bool(const std::string&)>& test) const {
  return std::ranges::any_of(
      terms_, [&](const auto& term) { return std::ranges::any_of(term.first, test); });
}

Polynomial Polynomial::factor_of(const std::string& text) const {
  Polynomial result;
  for (const auto& [product, coefficient] : terms_) {
    Product rest = product;
    if (std::erase(rest, text) == 1) result.add(std::move(rest), coefficient);
  }
  return result;
}

Polynomial Polynomial::with(const std::string& text, const Polynomial& value) const {
  Polynomial result;
  for (const auto& [product, coefficient] : terms_) {
    Polynomial term = coefficient;
    for (const std::string& factor : product) term = term * (factor == text ? value : name(factor));
    result = result + term;
  }
  return result;
}

std::string Polynomial::text() const {
  std::string text;
  for (const auto& [product, coefficient] : std::views::reverse(terms_)) {
    Product factors = product;
    std::string size = std::to_string(coefficient);
    const bool is_negative = size.starts_with('-');
    if (is_negative) size.erase(0, 1);
    if (size != "1" || factors.empty()) factors.insert(factors.begin(), size);
    if (!text.empty() || is_negative) text += text.empty() ? "-" : (is_negative ? " - " : " + ");
    text += fmt::format("{}", fmt::join(factors, " * "));
  }
  return text.empty() ? "0" : text;
}

std::string Polynomial::operand() const {
  const bool is_name =
      terms_.size() == 1 && terms_.begin()->first.size() == 1 && terms_.begin()->second == 1;
  return is_name || number() ? text() : "(" + text() + ")";
}

}  // namespace ocltune
