#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>

#include "frontend.hpp"
#include "types.hpp"

namespace ocltune::syntax {
namespace {

using clang::QualType;
using llvm::dyn_cast;
using llvm::isa;
using Kind = Node::Kind;

/// The code that walks the tree is recursive.
constexpr int max_depth = 400;

class TreeReader {
 public:
  TreeReader(clang::ASTContext& context, const ParseRequest& request, Program& program)
      : context_(context),
        sources_(context.getSourceManager()),
        request_(request),
        program_(program) {}

  Function function(const clang::FunctionDecl& declared) {
    obstacle_.clear();
    Function result{declared.getNameAsString()};
    result.place = place(declared.getLocation());
    // The attribute's class differs between versions of Clang.
    for (const clang::Attr* attribute : declared.attrs()) {
      result.is_kernel |= llvm::StringRef(attribute->getSpelling()).contains("kernel");
    }
    result.result = {.type = type_of(context_, declared.getReturnType()),
                     .declarator = type_text(declared.getReturnType(), "@", declared.getLocation()),
                     .members = members_of(context_, declared.getReturnType())};
    for (const clang::ParmVarDecl* parameter : declared.parameters()) {
      result.parameters.push_back(variable(*parameter));
    }
    if (const auto* group = declared.getAttr<clang::ReqdWorkGroupSizeAttr>()) {
      result.required_group = {number(group->getXDim()), number(group->getYDim()),
                               number(group->getZDim())};
    }
    result.body = block(declared.getBody());
    // The variants follow the whole source, where other rules for rounding may hold.
    const std::size_t begin = sources_.getFileOffset(sources_.getFileLoc(declared.getLocation()));
    for (const char* pragma : {"FP_CONTRACT", "pragma clang fp"}) {
      if (request_.source.find(pragma, begin) == std::string::npos) continue;
      refuse(declared.getLocation(), "a later pragma changes the rounding");
    }
    if (declared.hasAttr<clang::OverloadableAttr>()) {
      refuse(declared.getLocation(), "the function is overloaded");
    }
    result.obstacle = obstacle_;
    return result;
  }

 private:
  std::string place(clang::SourceLocation location) const {
    const clang::PresumedLoc at = sources_.getPresumedLoc(sources_.getFileLoc(location));
    return at.isValid() ? at.getFilename() + (":" + std::to_string(at.getLine())) : "";
  }

  Node refuse(clang::SourceLocation location, const std::string& reason) {
    if (obstacle_.empty()) obstacle_ = place(location) + ": " + reason;
    return {Kind::constant, "0"};
  }

  /// For reqd_work_group_size, newer versions of Clang give an expression.
  template <typename Size>
  Node number(Size size) {
    if constexpr (std::is_pointer_v<Size>) {
      return expression(size);
    } else {
      return {
          .kind = Kind::constant, .text = std::to_string(size), .has_number = true, .number = size};
    }
  }

  std::string type_text(QualType type, const char* name, clang::SourceLocation location) {
    std::string text = name;
    type.getUnqualifiedType().getAsStringInternal(text, context_.getPrintingPolicy());
    if (text.find("(unnamed") != std::string::npos || text.find("typeof") != std::string::npos) {
      refuse(location, "a type has no name");
    }
    // Clang prints an array's length as a number.
    if (!request_.symbols.empty() && text.find('[') != std::string::npos) {
      refuse(location, "an array's type may depend on a size");
    }
    return text;
  }

  int variable(const clang::VarDecl& declared) {
    if (const auto found = indices_.find(&declared); found != indices_.end()) return found->second;
    const QualType type = declared.getType();
    Variable result{.name = declared.getNameAsString(),
                    .type = type_of(context_, type),
                    .space = space_of(type),
                    .alignment = declared.getMaxAlignment() / 8,
                    .is_file_scope = declared.isFileVarDecl(),
                    .place = place(declared.getLocation()),
                    .members = members_of(context_, type)};
    QualType element = type;
    if (!isa<clang::ParmVarDecl>(declared) && !result.is_file_scope) {
      clang::TypeLoc written = declared.getTypeSourceInfo()->getTypeLoc();
      while (const auto array = written.getUnqualifiedLoc().getAs<clang::ArrayTypeLoc>()) {
        const auto* sized = context_.getAsConstantArrayType(element);
        if (sized == nullptr) break;
        const auto length = static_cast<std::int64_t>(sized->getSize().getZExtValue());
        const bool may_change = array.getSizeExpr() != nullptr && !request_.symbols.empty();
        result.extents.push_back(may_change ? expression(array.getSizeExpr()) : number(length));
        result.extents.back().number = length;
        element = sized->getElementType();
        written = array.getElementLoc();
      }
      if (declared.isStaticLocal() && result.space != AddressSpace::in_constant) {
        refuse(declared.getLocation(), "a variable is static");
      }
    }
    if (!result.is_file_scope) result.declarator = type_text(element, "@", declared.getLocation());
    program_.variables.push_back(std::move(result));
    return indices_[&declared] = static_cast<int>(program_.variables.size()) - 1;
  }

  /// The first token, or the name of the macro that it comes from.
  std::string token(clang::SourceLocation location) const {
    return clang::Lexer::getSourceText(
               clang::CharSourceRange::getTokenRange(sources_.getFileLoc(location)), sources_,
               context_.getLangOpts())
        .str();
  }

  bool is_header_macro(const clang::Expr& from) const {
    if (!from.getBeginLoc().isMacroID() || isa<clang::ImplicitCastExpr>(from) ||
        sources_.getFileLoc(from.getBeginLoc()) != sources_.getFileLoc(from.getEndLoc())) {
      return false;
    }
    const std::string name = token(from.getBeginLoc());
    return !name.starts_with("as_") && context_.Idents.get(name).hadMacroDefinition();
  }

  Node expression(const clang::Expr* from) {
    if (depth_ == max_depth) return refuse(from->getExprLoc(), "the code is nested too deeply");
    ++depth_;
    from = from->IgnoreParens();
    Node node = is_header_macro(*from) ? Node{Kind::constant, token(from->getBeginLoc())}
                                       : operation(*from);
    --depth_;
    // A read keeps the type of its object, which may be volatile.
    if (node.type.kind == Type::Kind::none) node.type = type_of(context_, from->getType());
    node.place = place(from->getExprLoc());
    const bool is_fixed = node.kind != Kind::symbol && node.kind != Kind::variable &&
                          (request_.symbols.empty() || !isa<clang::DeclRefExpr>(from)) &&
                          std::ranges::all_of(node.children, &Node::has_number);
    if (clang::Expr::EvalResult value;
        is_fixed && node.type.is_integer() && from->EvaluateAsInt(value, context_)) {
      node.has_number = true;
      node.number = static_cast<std::int64_t>(value.Val.getInt().extOrTrunc(64).getZExtValue());
    }
    return node;
  }

  Node with_operands(Kind kind, llvm::StringRef text, llvm::ArrayRef<const clang::Expr*> operands) {
    Node node{kind, text.str()};
    for (const clang::Expr* operand : operands) node.children.push_back(expression(operand));
    return node;
  }

  Node conversion(const clang::CastExpr& cast) {
    const clang::Expr* operand = cast.getSubExpr();
    if (const auto* written = dyn_cast<clang::ExplicitCastExpr>(&cast)) {
      return with_operands(
          Kind::cast, type_text(written->getTypeAsWritten(), "", cast.getExprLoc()), {operand});
    }
    const clang::CastKind how = cast.getCastKind();
    if (how == clang::CK_LValueToRValue || how == clang::CK_NoOp) return expression(operand);
    return with_operands(how == clang::CK_ArrayToPointerDecay ? Kind::decay : Kind::cast, "",
                         {operand});
  }

  Node name(const clang::DeclRefExpr& use) {
    if (const auto* declared = dyn_cast<clang::VarDecl>(use.getDecl())) {
      return {.kind = Kind::variable, .variable = variable(*declared)};
    }
    const std::string text = use.getDecl()->getNameAsString();
    return {request_.symbols.contains(text) ? Kind::symbol : Kind::constant, text};
  }

  Node values(const clang::InitListExpr& list) {
    // Braces that hold too few values leave the rest 0, whereas a literal would spread one value.
    const auto* vector = list.getType()->getAs<clang::VectorType>();
    const bool is_vector = vector != nullptr && (token(list.getBeginLoc()) != "{" ||
                                                 list.getNumInits() == vector->getNumElements());
    const clang::InitListExpr* written =
        is_vector || list.getSyntacticForm() == nullptr ? &list : list.getSyntacticForm();
    return with_operands(is_vector ? Kind::vector : Kind::list, "",
                         {written->getInits(), written->getNumInits()});
  }

  /// sizeof and its like.
  Node size(const clang::UnaryExprOrTypeTraitExpr& from) {
    const QualType type = from.getTypeOfArgument();
    const std::string keyword = token(from.getBeginLoc());
    return {Kind::constant, keyword + "(" + type_text(type, "", from.getExprLoc()) + ")"};
  }

  Node operation(const clang::Expr& from) {
    if (const auto* cast = dyn_cast<clang::CastExpr>(&from)) return conversion(*cast);
    if (const auto* use = dyn_cast<clang::DeclRefExpr>(&from)) return name(*use);
    if (isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral,
            clang::CXXBoolLiteralExpr>(from)) {
      return {Kind::constant, token(from.getBeginLoc())};
    }
    if (const auto* literal = dyn_cast<clang::StringLiteral>(&from)) {
      Node node{Kind::constant};
      llvm::raw_string_ostream stream(node.text);
      literal->outputString(stream);
      return node;
    }
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&from)) {
      return with_operands(unary->isPostfix() ? Kind::postfix : Kind::prefix,
                           clang::UnaryOperator::getOpcodeStr(unary->getOpcode()),
                           {unary->getSubExpr()});
    }
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(&from)) {
      Node node = with_operands(binary->isAssignmentOp() ? Kind::assignment : Kind::binary,
                                binary->getOpcodeStr(), {binary->getLHS(), binary->getRHS()});
      if (const auto* compound = dyn_cast<clang::CompoundAssignOperator>(binary)) {
        node.computed = type_of(context_, compound->getComputationResultType()).element;
      }
      return node;
    }
    if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&from)) {
      return with_operands(Kind::conditional, "",
                           {choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr()});
    }
    if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&from)) {
      if (element->getBase()->getType()->isVectorType()) {
        return refuse(from.getExprLoc(), "a vector has a subscript");
      }
      return with_operands(Kind::subscript, "", {element->getBase(), element->getIdx()});
    }
    if (const auto* member = dyn_cast<clang::MemberExpr>(&from)) {
      const std::string field = member->getMemberDecl()->getNameAsString();
      if (field.empty()) return refuse(from.getExprLoc(), "a member has no name");
      return with_operands(Kind::member, (member->isArrow() ? "->" : ".") + field,
                           {member->getBase()});
    }
    if (const auto* part = dyn_cast<clang::ExtVectorElementExpr>(&from); part && !part->isArrow()) {
      Node node = with_operands(Kind::swizzle, part->getAccessor().getName(), {part->getBase()});
      llvm::SmallVector<std::uint32_t> indices;
      part->getEncodedElementAccess(indices);
      node.components.assign(indices.begin(), indices.end());
      return node;
    }
    if (const auto* call = dyn_cast<clang::CallExpr>(&from); call && call->getDirectCallee()) {
      const clang::FunctionDecl& callee = *call->getDirectCallee();
      if (!callee.isDefined() && !callee.isImplicit() &&
          sources_.isWrittenInMainFile(callee.getLocation())) {
        return refuse(from.getExprLoc(), callee.getNameAsString() + " is defined elsewhere");
      }
      return with_operands(Kind::call, callee.getName(), {call->getArgs(), call->getNumArgs()});
    }
    if (const auto* bits = dyn_cast<clang::AsTypeExpr>(&from)) {
      const std::string macro = token(from.getBeginLoc());
      if (macro.starts_with("as_")) return with_operands(Kind::call, macro, {bits->getSrcExpr()});
    }
    if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(&from)) {
      Node node = expression(literal->getInitializer());
      node.text = type_text(literal->getTypeSourceInfo()->getType(), "", from.getExprLoc());
      return node;
    }
    if (const auto* list = dyn_cast<clang::InitListExpr>(&from)) return values(*list);
    if (const auto* trait = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&from)) return size(*trait);
    if (const auto* whole = dyn_cast<clang::FullExpr>(&from))
      return expression(whole->getSubExpr());
    return refuse(from.getExprLoc(), "this kind of expression is not supported");
  }

  Node block(const clang::Stmt* from) {
    Node node;
    if (depth_ == max_depth) refuse(from->getBeginLoc(), "the code is nested too deeply");
    if (from == nullptr || depth_ == max_depth) return node;
    ++depth_;
    if (const auto* compound = dyn_cast<clang::CompoundStmt>(from)) {
      for (const clang::Stmt* inner : compound->body()) add(inner, node.children);
    } else {
      add(from, node.children);
    }
    --depth_;
    return node;
  }

  void add_declarations(const clang::DeclStmt& from, std::vector<Node>& to) {
    for (const clang::Decl* declared : from.decls()) {
      if (const auto* value = dyn_cast<clang::VarDecl>(declared)) {
        Node node{.kind = Kind::declaration, .variable = variable(*value)};
        if (value->hasInit()) node.children.push_back(expression(value->getInit()));
        node.place = place(value->getLocation());
        to.push_back(std::move(node));
      } else if (const auto* alias = dyn_cast<clang::TypedefDecl>(declared)) {
        const std::string text = alias->getNameAsString();
        to.push_back({Kind::verbatim, "typedef " + type_text(alias->getUnderlyingType(),
                                                             text.c_str(), alias->getLocation())});
      } else {
        refuse(declared->getLocation(), "a type is defined inside the function");
      }
    }
  }

  Node loop(const char* keyword, const clang::Stmt* first, const clang::Expr* condition,
            const clang::Stmt* body, const clang::Stmt* step) {
    Node node{Kind::loop, keyword};
    node.children.push_back(block(first));
    node.children.push_back(condition != nullptr ? expression(condition) : number(1));
    if (condition == nullptr) node[1].type = type_of(context_, context_.IntTy);
    node.children.push_back(block(body));
    node.children.push_back(block(step));
    return node;
  }

  void add_hinted(const clang::AttributedStmt& from, std::vector<Node>& to) {
    add(from.getSubStmt(), to);
    const auto* hint = dyn_cast<clang::LoopHintAttr>(from.getAttrs().front());
    if (hint == nullptr) return;
    to.back().has_number = true;
    to.back().number = hint->getState() == clang::LoopHintAttr::Disable ? 1 : 0;
    if (hint->getValue() != nullptr) to.back().number = expression(hint->getValue()).number;
  }

  void add(const clang::Stmt* from, std::vector<Node>& to) {
    const auto push = [&](Node node) {
      node.place = place(from->getBeginLoc());
      to.push_back(std::move(node));
    };
    if (const auto* value = dyn_cast<clang::Expr>(from)) {
      const auto* pair = dyn_cast<clang::BinaryOperator>(value->IgnoreParens());
      if (pair == nullptr || !pair->isCommaOp()) return push(expression(value));
      add(pair->getLHS(), to);
      add(pair->getRHS(), to);
    } else if (isa<clang::CompoundStmt>(from)) {
      push(block(from));
    } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(from)) {
      add_declarations(*declarations, to);
    } else if (const auto* branch = dyn_cast<clang::IfStmt>(from)) {
      Node node = with_operands(Kind::branch, "", {branch->getCond()});
      node.children.push_back(block(branch->getThen()));
      node.children.push_back(block(branch->getElse()));
      push(std::move(node));
    } else if (const auto* counted = dyn_cast<clang::ForStmt>(from)) {
      push(loop("for", counted->getInit(), counted->getCond(), counted->getBody(),
                counted->getInc()));
    } else if (const auto* tested = dyn_cast<clang::WhileStmt>(from)) {
      push(loop("for", nullptr, tested->getCond(), tested->getBody(), nullptr));
    } else if (const auto* repeated = dyn_cast<clang::DoStmt>(from)) {
      push(loop("do", nullptr, repeated->getCond(), repeated->getBody(), nullptr));
    } else if (const auto* hinted = dyn_cast<clang::AttributedStmt>(from)) {
      add_hinted(*hinted, to);
    } else if (const auto* choice = dyn_cast<clang::SwitchStmt>(from)) {
      Node node = with_operands(Kind::switch_on, "", {choice->getCond()});
      node.children.push_back(block(choice->getBody()));
      push(std::move(node));
    } else if (const auto* option = dyn_cast<clang::CaseStmt>(from); option && !option->getRHS()) {
      push(with_operands(Kind::label, "case", {option->getLHS()}));
      add(option->getSubStmt(), to);
    } else if (const auto* others = dyn_cast<clang::DefaultStmt>(from)) {
      push({Kind::label, "default"});
      add(others->getSubStmt(), to);
    } else if (const auto* label = dyn_cast<clang::LabelStmt>(from)) {
      push({Kind::label, label->getName()});
      add(label->getSubStmt(), to);
    } else if (const auto* jump = dyn_cast<clang::GotoStmt>(from)) {
      push({Kind::jump, "goto " + jump->getLabel()->getNameAsString()});
    } else if (const auto* end = dyn_cast<clang::ReturnStmt>(from); end && end->getRetValue()) {
      push(with_operands(Kind::jump, "return", {end->getRetValue()}));
    } else if (isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt>(from)) {
      push({Kind::jump, token(from->getBeginLoc())});
    } else if (!isa<clang::NullStmt>(from)) {
      refuse(from->getBeginLoc(), "this kind of statement is not supported");
    }
  }

  clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  const ParseRequest& request_;
  Program& program_;
  std::map<const clang::VarDecl*, int> indices_;
  std::string obstacle_;
  int depth_ = 0;
};

}  // namespace

void read_tree(clang::ASTContext& context, const ParseRequest& request, Program& program) {
  TreeReader reader(context, request, program);
  for (const clang::Decl* declared : context.getTranslationUnitDecl()->decls()) {
    const auto* function = dyn_cast<clang::FunctionDecl>(declared);
    if (function != nullptr && function->doesThisDeclarationHaveABody()) {
      program.functions.push_back(reader.function(*function));
    }
  }
}

}  // namespace ocltune::syntax
