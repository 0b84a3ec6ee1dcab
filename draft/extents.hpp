#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/draft/kernel_body.hpp"

namespace ocltune {

/// For names in the source, what stands for each in a problem file's expressions.
using Symbols = std::map<std::string, std::string>;

/// A whole number in C's syntax.
std::optional<std::int64_t> integer_literal(const std::string& token);

/// C's arithmetic as an expression; nothing if it has any other name or operator.
std::optional<std::string> as_expression(TokenSpan tokens, const Symbols& symbols);

/// Works out how far a kernel's indices reach, taking arrays to be dense and in row-major order.
class Extents {
 public:
  /// Factors in sorted order, so that equal products are equal.
  using Product = std::vector<std::string>;

  Extents(const KernelBody& body, const Symbols& sizes) : body_(body), sizes_(sizes) {}

  /// What the kernel's own check keeps a value below.
  std::optional<Product> checked_limit(const Tokens& value) const;
  void assume(const Tokens& value, const Product& limit) { assumed_[value] = limit; }
  /// The number of elements that an index covers.
  std::optional<Product> of(const Tokens& index, int depth = 0) const;

 private:
  std::optional<Product> of_product(const std::vector<Tokens>& factors, int depth) const;

  const KernelBody& body_;
  const Symbols& sizes_;
  std::map<Tokens, Product> assumed_;
};

std::string product_text(Extents::Product product);

}  // namespace ocltune
