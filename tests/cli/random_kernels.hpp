#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace ocltune::testing {

/// Writes random kernels that have no races and no undefined behaviour. They are launched over
/// 80 x 12 items in groups of 16 x 4. Each item has four elements of `out`, and inputs have 2048.
class RandomKernels {
 public:
  explicit RandomKernels(std::uint32_t seed) : random_(seed) {}

  static constexpr const char* helpers = R"(
#define MIX(a, b) ((a) * 31u ^ (b) >> 3)
typedef struct { uint first; float second; } Pair;
constant uint table[4] = {7, 1, 300, 42};
uint fold(uint a, uint b) {
  if (a & 1) return a + b;
  for (int i = 0; i < (b & 3); ++i) {
    if (((a >> i) & 7) == 2) return i;
    a = MIX(a, b);
  }
  return a;
}
float shade(float a, float b) { return a > b ? a - b : 0.5f * b + a * 0.25f; }
uint own_column(uint add) { return get_global_id(0) + add; }
uint fetch(global const uint* from, int at) {
  switch (at & 3) {
    case 0: return from[at];
    case 1: at += 2;
    default: return from[at] + own_column(1);
  }
}
Pair turned(Pair from, uint by) { Pair to = {from.first * 3 + by, -from.second}; return to; }
void bump(uint* value, uint by) { *value += by; }
)";

  std::size_t below(std::size_t count) { return random_() % count; }

  std::string kernel(const std::string& name, bool has_barriers) {
    may_return_ = !has_barriers;
    std::string text =
        "kernel void " + name +
        "(global const uint* in, global const float* reals, global uint* out, int w, "
        "int h) {\n";
    text += expand(has_barriers ? "local uint shared[4][16]; int x = get_group_id(0) * 16 + "
                                  "get_local_id(0), y = get_global_id(1);\n"
                                : "<position>");
    text += expand(
        "int i, at = y * 80 + x; uint a = <input>, b = w, c = x; float f = reals[at], g = 0.5f;\n"
        "uchar narrow = 3; ulong wide = h; bool flag = false; uint list[4] = {1, 2}; uint kept = "
        "0;\n"
        "float4 v = (float4)(0.25f); Pair pair = {5, 1.5f}; global const uint* p = in + x;\n");
    for (int part = 0; part < 3; ++part) {
      text += expand("<statement><statement>");
      if (!has_barriers) continue;
      text += expand(
          "for (i = 0; i < (h & 3); i++) { shared[get_local_id(1)][get_local_id(0)] = <uint>;\n"
          "barrier(CLK_LOCAL_MEM_FENCE); a += shared[(get_local_id(1) + 1) % get_local_size(1)]"
          "[<local>]; barrier(CLK_LOCAL_MEM_FENCE); }\n");
    }
    may_return_ = true;
    return text +
           expand(
               "<statement>out[at] += a ^ b * 3 ^ c * 5 ^ narrow ^ (uint)(wide >> 7) ^ flag ^ "
               "kept ^ pair.first ^ *p;\nout[960 + at] ^= list[0] + list[1] * 3 + list[2] * 5 + "
               "list[3];\nout[1920 + 2 * at] = as_uint(f + g + v.x + v.y + v.z + v.w + "
               "1.0f);\n}\n");
  }

 private:
  using Choices = std::vector<const char*>;

  /// What each <name> may become. The first few of each list end the recursion.
  std::pair<Choices, std::size_t> rule(const std::string& name) const {
    if (name == "position") {
      return {
          {"int x = get_global_id(0), y = get_global_id(1); if (x >= w || y >= h) return;\n",
           "const int2 id = (int2)(get_global_id(0), get_global_id(1)); int x = id.x, y = id.y;\n",
           "size_t x0 = get_global_id(0); int x = x0, y = get_global_id(1);\n",
           "int y = get_global_id(0) % 12 / 12 + get_global_id(1), x = own_column(0);\n",
           "int id = get_global_id(1) * get_global_size(0) + get_global_id(0);\n"
           "int x = id % (w + 10), y = id / (w + 10); if (!(x > 0 && y < h)) return;\n",
           "int x = get_group_id(0) * get_local_size(0) + get_local_id(0), y = "
           "get_global_id(1);\n"},
          6};
    }
    if (name == "local") return {{"get_local_id(0)", "15 - get_local_id(0)", "i", "b & 15"}, 4};
    if (name == "index") {
      return {{"x", "at", "y", "x + 3", "x * h + y", "2 * x + 1", "h", "100 - x", "(uint)at + 1u",
               "y * w + clamp(x - 2, 0, w - 1)", "(x + 70) % w", "mad24(x, 4, y)", "<uint> & 2047"},
              12};
    }
    if (name == "input") return {{"in[at]", "in[y]", "h", "in[x * h + y]"}, 4};
    if (name == "uint") {
      return {{"a",
               "b",
               "c",
               "(uint)x",
               "(uint)y",
               "7u",
               "(uint)h",
               "in[at]",
               "list[1]",
               "p[2]",
               "(uint)narrow",
               "in[<index>]",
               "in[<index>]",
               "(<uint> + <uint>)",
               "(<uint> - <uint>)",
               "MIX(<uint>, <uint>)",
               "(<uint> / (<uint> | 1))",
               "(<uint> % (c | 1))",
               "(<uint> << (<uint> & 31))",
               "(<test> ? <uint> : <uint>)",
               "(uint)(<test>)",
               "min(<uint>, <uint>)",
               "fold(<uint>, <uint>)",
               "fetch(in, <index>)",
               "list[<uint> & 3]",
               "table[<uint> & 3]",
               "(uint)(fabs(<float>) * 9)",
               "(uint)(short)<uint>",
               "~<uint>",
               "(<uint> % h)",
               "(uint)((global const uchar4*)in)[<index>].z",
               "as_uint(convert_int_rte(<float> * 9))",
               "(x > 0 ? in[x - 1u] : 1u)",
               "(y > 0 ? 90u / y : 2u)",
               "(uint)convert_uchar_sat(<uint>)"},
              11};
    }
    return further_rule(name);
  }

  /// The rules for reals, tests and statements.
  std::pair<Choices, std::size_t> further_rule(const std::string& name) const {
    if (name == "float") {
      return {{"f",
               "g",
               "v.y",
               "0.75f",
               "reals[y]",
               "pair.second",
               "reals[<index>]",
               "(<float> + <float>)",
               "(<float> - <float> * <float>)",
               "(g * 0.3f + <float>)",
               "shade(<float>, <float>)",
               "sqrt(fabs(<float>))",
               "(float)(<uint> & 7)",
               "(<test> ? <float> : -<float>)",
               "fmax(<float>, 0.5f)",
               "vload4(x, reals).z",
               "((global const float3*)reals)[x + y].y",
               "dot(v, v.wzyx)",
               "length(v.xyz)",
               "exp(-fabs(<float>))"},
              6};
    }
    if (name == "test") {
      return {{"x < 37", "y > 2", "h > 4", "flag", "(a & 4)", "x + y != 50", "<uint> < <uint>",
               "(<uint> & 3) == 1", "<float> > 0.5f", "(<test> && <test>)", "(<test> || <test>)",
               "!(<test>)", "(x >= 3 && in[x - 3] & 1)"},
              6};
    }
    if (name == "jump") {
      Choices jumps = {""};
      if (may_return_) jumps.push_back("{ out[at] = <uint>; return; }");
      if (loops_ > 0) jumps.insert(jumps.end(), {"break;", "continue;", "{ b++; break; }"});
      return {jumps, jumps.size()};
    }
    return {
        {"a = <uint>;",
         "b += <uint>;",
         "c ^= <uint>;",
         "f = clamp(<float>, -9.0f, 9.0f);",
         "g = clamp(<float>, -9.0f, 9.0f);",
         "narrow += <uint>;",
         "wide = wide * 3 + <uint>;",
         "flag = <test>;",
         "list[2] = <uint>;",
         "list[<uint> & 3] += a;",
         "bump(&kept, <uint>);",
         "v = clamp(v * 0.5f + (float4)(<float>, g, v.wx), -9.0f, 9.0f);",
         "v.xy = v.yx;",
         "pair.first -= <uint>;",
         "pair = turned(pair, <uint>);",
         "{ const Pair read = ((global const Pair*)reals)[x + y]; pair = read; }",
         "{ float2 two = {<float>, g}; v.zw = clamp(two, -9.0f, 9.0f); }",
         "c ^= (uint)(9 * ((global const float2*)reals)[<uint> & 511].y);",
         "p = in + <index>;",
         "out[at] += <uint>;",
         "b = c++ + h;",
         "out[1921 + 2 * at] = <uint>;",
         "((global uint2*)out)[960 + at] = (uint2)(a, <uint>);",
         "for (int k = y; k < 3 * h + 4; k++) { int o = x * 20 + k; a = a * 3 + in[o] + k; }",
         "for (uint k = 1; k <= 2 * h; ++k) g = g * 0.5f + reals[k + x * h] * reals[k];",
         "if (<test>) { <jump> }",
         "if (<test>) { <jump> }",
         "if (<test>) c = <uint>;",
         "if (<test>) { <statement><statement> }",
         "if (<test>) { <statement> } else { a ^= <uint>; uint b = a + 1; c += b; <statement> }",
         "switch (<uint> & 3) { case 0: a++; case 1: b += c; break; default: f = g; }",
         "for (int k = 0; k < h - 8; k++) { out[960 + at] += in[k + x] * k; }",
         "for (int k = 0; k < 3; ++k) { a += in[k + y]; <body> }",
         "for (int k = x - 1; k <= x + 1; k++) { if (k >= 0 && k < w) b += in[k]; <body> }",
         "for (int k = x; k < 90; k += 32) { c += in[k]; <body> }",
         "for (uint k = <uint> & 3; k > 0; k--) { <body> a += k; }",
         "{ int k = 0; while (k < (x & 3)) { k++; <body> } b += k; }",
         "{ int k = y & 1; do { k++; <body> } while (k < 2); c += k; }",
         "{ int k = 2; while (k--) a = MIX(a, b); }"},
        28};
  }

  std::string expand(const std::string& text) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at + 1);
      if (text[at] != '<' || end == at + 1 || end == std::string::npos || text[end] != '>') {
        result += text[at];
        continue;
      }
      result += choose(text.substr(at + 1, end - at - 1));
      at = end;
    }
    return result;
  }

  std::string choose(const std::string& name) {
    if (name == "body") {
      ++loops_;
      std::string body = expand("<statement><statement>");
      --loops_;
      return body;
    }
    const auto [choices, leaves] = rule(name);
    const bool is_statement = name == "statement";
    int& depth = is_statement ? statement_depth_ : expression_depth_;
    // Half of the statements that may hold others do.
    const bool nests = is_statement && depth < 2 && below(2) == 0;
    const std::size_t first = nests ? leaves : 0;
    const std::size_t count = depth < 2 ? choices.size() : leaves;
    const std::string chosen = choices[first + below(count - first)];
    ++depth;
    const std::string text = expand(chosen);
    --depth;
    return is_statement ? text + "\n" : (name == "index" ? "(" + text + ")" : text);
  }

  std::mt19937 random_;
  bool may_return_ = true;
  int loops_ = 0;
  int statement_depth_ = 0;
  int expression_depth_ = 0;
};

}  // namespace ocltune::testing
