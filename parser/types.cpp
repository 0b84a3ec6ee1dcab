#include "types.hpp"

#include <clang/AST/Decl.h>

#include <bit>
#include <optional>

namespace ocltune::syntax {
namespace {

using clang::QualType;

Type::Kind kind_of(QualType type) {
  if (type->isVoidType()) return Type::Kind::none;
  if (type->isBooleanType()) return Type::Kind::boolean;
  if (type->isIntegerType() || type->isRealFloatingType() || type->isVectorType()) {
    return Type::Kind::number;
  }
  if (type->isPointerType()) return Type::Kind::pointer;
  if (type->isArrayType()) return Type::Kind::array;
  if (type->isRecordType()) return Type::Kind::record;
  if (type->isImageType()) return Type::Kind::image;
  return type->isSamplerT() ? Type::Kind::sampler : Type::Kind::other;
}

std::optional<ElementType> element_of(const clang::ASTContext& context, QualType type) {
  type = context.getBaseElementType(type);
  if (const auto* vector = type->getAs<clang::VectorType>()) {
    const auto element = element_of(context, vector->getElementType());
    return element ? std::optional(ElementType{element->scalar, vector->getNumElements()})
                   : element;
  }
  if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    std::optional<ElementType> common;
    for (const clang::FieldDecl* field : record->fields()) {
      const auto member = element_of(context, field->getType());
      if (!member || (common && common->scalar != member->scalar)) return std::nullopt;
      common = ElementType{member->scalar};
    }
    return common;
  }
  if (kind_of(type) != Type::Kind::number || context.getTypeSize(type) > 64) return std::nullopt;
  const int rank = std::countr_zero(context.getTypeSize(type) / 8);
  const int first_real = static_cast<int>(Scalar::f16);
  const int sign = type->isUnsignedIntegerType() ? 1 : 0;
  return {{static_cast<Scalar>(type->isIntegerType() ? 2 * rank + sign : first_real + rank - 1)}};
}

}  // namespace

AddressSpace space_of(QualType type) {
  switch (type.getAddressSpace()) {
    case clang::LangAS::opencl_global:
      return AddressSpace::in_global;
    case clang::LangAS::opencl_local:
      return AddressSpace::in_local;
    case clang::LangAS::opencl_constant:
      return AddressSpace::in_constant;
    case clang::LangAS::opencl_generic:
      return AddressSpace::generic;
    default:
      return AddressSpace::in_private;
  }
}

Type type_of(const clang::ASTContext& context, QualType type) {
  Type result{.kind = kind_of(type), .is_volatile = type.isVolatileQualified()};
  if (type->isPointerType() || type->isArrayType()) {
    type = type->isPointerType() ? type->getPointeeType()
                                 : context.getAsArrayType(type)->getElementType();
    result.target = kind_of(type);
  }
  const std::optional<ElementType> element = element_of(context, type);
  result.element = element.value_or(ElementType{Scalar::i32});
  result.has_element = element.has_value();
  if (!type->isIncompleteType() && !type->isFunctionType() && !type->isPlaceholderType()) {
    result.bytes = context.getTypeSize(type) / 8;
  }
  result.space = space_of(type);
  const auto* built_in = type->getAs<clang::BuiltinType>();
  result.is_const = type->isImageType()
                        ? built_in->getName(context.getPrintingPolicy()).contains("read_only")
                        : type.isConstQualified() || result.space == AddressSpace::in_constant;
  return result;
}

std::vector<std::pair<std::string, ElementType>> members_of(const clang::ASTContext& context,
                                                            QualType type) {
  if (!type->isStructureType() || type->isIncompleteType()) return {};
  std::vector<std::pair<std::string, ElementType>> members;
  std::size_t bytes = 0;
  for (const clang::FieldDecl* field : type->getAsRecordDecl()->fields()) {
    const Type own = type_of(context, field->getType());
    if (own.kind != Type::Kind::number || !own.has_element || own.is_const || own.is_volatile)
      return {};
    members.emplace_back(field->getNameAsString(), own.element);
    bytes += own.bytes;
  }
  if (8 * bytes != context.getTypeSize(type)) return {};
  return members;
}

}  // namespace ocltune::syntax
