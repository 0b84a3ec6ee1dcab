#pragma once

#include "ocltune/draft/syntax/tree.hpp"

namespace clang {
class ASTContext;
}

namespace ocltune::syntax {

/// Expands the source's own macros, and parses the result. The macros of OpenCL's header keep their
/// names, because their values differ between compilers.
Program run_clang(const ParseRequest& request);

/// Adds the functions of a source that has no errors.
void read_tree(clang::ASTContext& context, const ParseRequest& request, Program& program);

}  // namespace ocltune::syntax
