#include "ocltune/draft/kernel_body.hpp"

#include <algorithm>
#include <cstdlib>

namespace ocltune {
namespace {

bool is_among(const std::string& token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

bool holds(TokenSpan tokens, const Tokens& sequence) {
  return !std::ranges::search(tokens, sequence).empty();
}

Tokens without_integer_casts(const Tokens& tokens) {
  Tokens kept;
  for (const std::string& token : tokens) {
    const std::size_t size = kept.size();
    if (token == ")" && size > 2 && kept[size - 2] == "(" && kept[size - 3] != "sizeof" &&
        is_among(kept.back(), {"int", "uint", "long", "ulong", "size_t", "unsigned"})) {
      kept.resize(size - 2);
    } else {
      kept.push_back(token);
    }
  }
  return kept;
}

bool is_assignment(const std::string& token) {
  return token.ends_with('=') && !is_among(token, {"==", "!=", "<=", ">="});
}

bool is_addition_call(const std::string& function) {
  return function.starts_with("atom") &&
         is_among(function.substr(function.rfind('_') + 1), {"add", "inc", "or"});
}

}  // namespace

Tokens id_call(const std::string& function, std::size_t axis) {
  return {function, "(", std::to_string(axis), ")"};
}

KernelBody::KernelBody(const std::vector<Definition>& definitions, const std::string& kernel)
    : reached_(reachable_from(definitions, kernel)) {
  if (!reached_.empty()) tokens_ = without_integer_casts(reached_.front()->tokens);
  body_ = std::ranges::find(tokens_, "{") - tokens_.begin();
}

const std::string& KernelBody::token(std::size_t at) const {
  static const std::string none;
  return at < tokens_.size() ? tokens_[at] : none;
}

std::vector<std::size_t> KernelBody::places(const Tokens& sequence) const {
  std::vector<std::size_t> found;
  for (std::size_t at = body_; at + sequence.size() <= tokens_.size(); ++at) {
    const bool is_member = is_among(token(at - 1), {".", "->"});
    if (!is_member &&
        std::ranges::equal(TokenSpan(tokens_).subspan(at, sequence.size()), sequence)) {
      found.push_back(at);
    }
  }
  return found;
}

Tokens KernelBody::operand(std::size_t begin, const Tokens& ends) const {
  std::size_t end = begin;
  while (end < tokens_.size() && !is_among(token(end), {")", "]", "}", ";", ","}) &&
         std::ranges::count(ends, token(end)) == 0) {
    end = closing_bracket(tokens_, end) + 1;
  }
  end = std::min(end, tokens_.size());
  const TokenSpan part = TokenSpan(tokens_).first(end).subspan(std::min(begin, end));
  return {part.begin(), part.end()};
}

std::vector<Tokens> KernelBody::arguments(std::size_t open) const {
  std::vector<Tokens> all;
  for (std::size_t at = open; at == open || token(at) == ","; at += all.back().size() + 1) {
    all.push_back(operand(at + 1, {}));
  }
  return all;
}

std::size_t KernelBody::enclosing_bracket(std::size_t at) const {
  for (int depth = 0; at > body_;) {
    if (is_among(token(--at), {")", "]", "}"})) ++depth;
    if (is_among(token(at), {"(", "[", "{"}) && --depth < 0) break;
  }
  return at;
}

bool KernelBody::mentions(const Tokens& sequence) const {
  return std::ranges::any_of(reached_,
                             [&](const Definition* used) { return holds(used->tokens, sequence); });
}

std::vector<std::vector<Tokens>> KernelBody::calls(const std::string& function) const {
  std::vector<std::vector<Tokens>> all;
  for (std::size_t at = 0; at < tokens_.size(); ++at) {
    if (token(at) == function && token(at + 1) == "(") all.push_back(arguments(at + 1));
  }
  return all;
}

std::size_t KernelBody::dimensions() const {
  for (const std::size_t axis : {2, 1}) {
    for (const char* function : {"get_global_id", "get_group_id", "get_local_id"}) {
      if (mentions(id_call(function, axis))) return axis + 1;
    }
  }
  return 1;
}

std::vector<Tokens> KernelBody::global_ids(std::size_t axis) const {
  std::vector<Tokens> ids = {id_call("get_global_id", axis)};
  for (const std::size_t at : places({"="})) {
    const Tokens value = operand(at + 1, {});
    const bool by_group = holds(value, id_call("get_group_id", axis)) && holds(value, {"+"});
    if (by_group || std::ranges::count(ids, value) > 0) {
      ids.push_back({token(at - 1)});
    } else if (holds(value, id_call("get_global_id", axis)) && value.size() > 3 &&
               is_among(value[1], {"int2", "uint2", "int3"})) {
      ids.push_back({token(at - 1), ".", std::string(1, "xyz"[axis])});
    }
  }
  return ids;
}

Tokens KernelBody::multipliers(const Tokens& value) const {
  Tokens found;
  for (const std::size_t at : places(value)) {
    if (token(at - 1) == "*") found.push_back(token(at - 2));
    if (token(at + value.size()) == "*") found.push_back(token(at + value.size() + 1));
  }
  return found;
}

std::vector<Tokens> KernelBody::limits(const Tokens& value) const {
  std::vector<Tokens> found;
  for (const std::size_t at : places(value)) {
    const std::size_t next = at + value.size();
    if (!is_among(token(at - 1), {"(", "&&", "||", ";", "=", ">", "<="})) continue;
    if (is_among(token(at - 1), {">", "<="}) && is_among(token(at - 3), {"(", "&&", "||"})) {
      found.push_back({token(at - 2)});
    }
    if (!is_among(token(next), {"<", ">=", ">", "<="})) continue;
    // A stencil's `x < n - 1` keeps x below n too.
    Tokens limit = operand(next + 1, {"&&", "||", "?", "-"});
    const bool is_less = token(next + 1 + limit.size()) == "-";
    const bool is_number = limit.size() == 1 && !is_name_token(limit[0]);
    if (token(next) == "<" || (!is_number && (is_less || token(next) == ">="))) {
      found.push_back(std::move(limit));
    }
  }
  return found;
}

bool KernelBody::is_limit(const std::string& name) const {
  return holds(tokens_, {"<", name}) || holds(tokens_, {">=", name});
}

Tokens KernelBody::first_value(const std::string& variable) const {
  const std::vector<std::size_t> found = places({variable, "="});
  return found.empty() ? Tokens() : operand(found.front() + 2, {});
}

std::vector<Tokens> KernelBody::local_array() const {
  std::vector<Tokens> dimensions;
  for (std::size_t at = body_; at < tokens_.size() && dimensions.empty(); ++at) {
    if (!is_among(token(at), {"local", "__local"})) continue;
    for (at += operand(at, {"[", "="}).size(); token(at) == "[";
         at += dimensions.back().size() + 2) {
      dimensions.push_back(operand(at + 1, {}));
    }
  }
  return dimensions;
}

/// The element spans the tokens from `begin` up to `end`.
void KernelBody::note_element_use(std::size_t begin, std::size_t end, Access& access) const {
  while (is_among(token(end), {".", "->", "["})) {
    end = token(end) == "[" ? closing_bracket(tokens_, end) + 1 : end + 2;
  }
  if (token(begin - 1) == "(" && token(end) == ")" && !is_name_token(token(begin - 2))) {
    return note_element_use(begin - 1, end + 1, access);
  }
  if (token(begin - 1) == "&" && is_among(token(begin - 2), {"(", ",", "=", ")"})) {
    return note_pointer_use(begin - 1, access);
  }
  const bool steps = is_among(token(begin - 1), {"++", "--"}) || is_among(token(end), {"++", "--"});
  access.writes |= steps || is_assignment(token(end));
  access.reads |= token(end) != "=";
}

void KernelBody::note_pointer_use(std::size_t at, Access& access) const {
  const std::string& function = token(enclosing_bracket(at) - 1);
  const bool is_atomic = function.starts_with("atom");
  access.accumulates |= is_addition_call(function);
  access.reads |= is_atomic || function.starts_with("vload");
  access.writes |= is_atomic || function.starts_with("vstore");
  access.escapes |= !is_atomic && !function.starts_with("vload") && !function.starts_with("vstore");
}

Access KernelBody::access(const std::string& pointer) const {
  Access access;
  const auto is_dereference = [&](std::size_t star) {
    return token(star) == "*" && token(star - 1) != "]";
  };
  for (const std::size_t at : places({pointer})) {
    const std::size_t open = enclosing_bracket(at);
    if (token(at + 1) == "[") {
      access.indices.push_back(operand(at + 2, {}));
      note_element_use(at, at + 1, access);
    } else if (token(at + 1) == "->" || is_dereference(at - 1)) {
      access.indices.push_back({"0"});
      note_element_use(token(at + 1) == "->" ? at : at - 1, at + 1, access);
    } else if (token(at - 1) == "(" && token(at + 1) == "+" && is_dereference(at - 2)) {
      access.indices.push_back(operand(at + 2, {}));
      note_element_use(at - 2, closing_bracket(tokens_, open) + 1, access);
    } else {
      note_pointer_use(at, access);
      const std::string& function = token(open - 1);
      const std::vector<Tokens> given = arguments(open);
      Tokens index = token(at + 1) == "+" ? operand(at + 2, {}) : Tokens();
      if (function.starts_with("atom") && index.empty()) index = {"0"};
      if (function.starts_with('v') && given.size() > 1 && given.back().size() == 1) {
        const std::size_t digits = function.find_first_of("123468");
        index = given[given.size() - 2];
        index.insert(index.begin(), "(");
        index.push_back(")");
        if (digits != std::string::npos) {
          index.insert(index.end(), {"*", std::to_string(std::atoi(&function[digits]))});
        }
      }
      access.indices.push_back(index);
    }
  }
  // Only a macro can be using it.
  access.escapes |= access.indices.empty();
  return access;
}

}  // namespace ocltune
