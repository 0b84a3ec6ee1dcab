#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ocltune {

/// A sum of products of names, with whole coefficients. Equal sums compare equal, however the
/// source spelled them. A name may be any expression in parentheses.
class Polynomial {
 public:
  /// Its names, in sorted order.
  using Product = std::vector<std::string>;

  Polynomial(std::int64_t number = 0);
  static Polynomial name(const std::string& text);

  const std::map<Product, std::int64_t>& terms() const { return terms_; }
  std::optional<std::int64_t> number() const;
  bool has_name(const std::function<bool(const std::string&)>& test) const;
  /// What multiplies the name: 2 * n, for x in 2 * n * x + 1.
  Polynomial factor_of(const std::string& text) const;
  Polynomial with(const std::string& text, const Polynomial& value) const;
  /// As a problem file's expression.
  std::string text() const;
  /// In parentheses, unless it is one name or number.
  std::string operand() const;

  friend Polynomial operator+(Polynomial left, const Polynomial& right);
  friend Polynomial operator*(const Polynomial& left, const Polynomial& right);
  friend Polynomial operator-(const Polynomial& left, const Polynomial& right) {
    return left + right * -1;
  }
  bool operator==(const Polynomial&) const = default;

 private:
  void add(Product product, std::int64_t coefficient);

  std::map<Product, std::int64_t> terms_;
};

}  // namespace ocltune
