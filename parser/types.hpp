#pragma once

#include <clang/AST/ASTContext.h>

#include <string>
#include <utility>
#include <vector>

#include "frontend.hpp"

namespace ocltune::syntax {

AddressSpace space_of(clang::QualType type);
Type type_of(const clang::ASTContext& context, clang::QualType type);
/// As `Variable::members` holds them.
std::vector<std::pair<std::string, ElementType>> members_of(const clang::ASTContext& context,
                                                            clang::QualType type);

}  // namespace ocltune::syntax
