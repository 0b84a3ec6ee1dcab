#include "frontend.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/Regex.h>

namespace ocltune::syntax {
namespace {

constexpr const char* opencl_header =
#include "opencl-c-base.h.inc"
    ;
constexpr const char* header_path = "/ocltune/opencl.h";

class ErrorList : public clang::DiagnosticConsumer {
 public:
  explicit ErrorList(Program& program) : program_(program) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& info) override {
    if (level < clang::DiagnosticsEngine::Error) return;
    llvm::SmallString<128> message;
    info.FormatDiagnostic(message);
    Diagnostic error{message.str().str()};
    if (info.hasSourceManager() && info.getLocation().isValid()) {
      const clang::PresumedLoc at = info.getSourceManager().getPresumedLoc(info.getLocation());
      error.text = at.getFilename() + (":" + std::to_string(at.getLine()) + ": ") + error.text;
    }
    const unsigned id = info.getID();
    error.is_type =
        id == clang::diag::err_unknown_typename || id == clang::diag::err_unknown_typename_suggest;
    if (error.is_type || id == clang::diag::err_undeclared_var_use ||
        id == clang::diag::err_undeclared_var_use_suggest) {
      // The first argument is the name, which is printed in quotes.
      const llvm::StringRef format = "%0";
      llvm::SmallString<32> name;
      info.FormatDiagnostic(format.begin(), format.end(), name);
      error.missing_name = name.str().trim('\'').str();
    }
    program_.errors.push_back(std::move(error));
  }

 private:
  Program& program_;
};

template <typename Base>
class ListingErrors : public Base {
 public:
  explicit ListingErrors(Program& result) : program(result) {}

 protected:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    compiler.getDiagnostics().setClient(new ErrorList(program));
    return true;
  }

  Program& program;
};

class Preprocess : public ListingErrors<clang::PreprocessorFrontendAction> {
 public:
  Preprocess(Program& result, std::string& text) : ListingErrors(result), text_(text) {}

 protected:
  void ExecuteAction() override {
    clang::PreprocessorOutputOptions options;
    options.ShowCPP = 1;
    llvm::raw_string_ostream stream(text_);
    DoPrintPreprocessedInput(getCompilerInstance().getPreprocessor(), &stream, options);
  }

 private:
  std::string& text_;
};

class Parse : public ListingErrors<clang::ASTFrontendAction> {
 public:
  Parse(Program& result, const ParseRequest& request) : ListingErrors(result), request_(request) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&,
                                                        llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void EndSourceFileAction() override {
    if (program.errors.empty()) read_tree(getCompilerInstance().getASTContext(), request_, program);
  }

 private:
  const ParseRequest& request_;
};

/// Preprocessing leaves the macros in a pragma as they are, so an unroll count that is no plain
/// number is dropped.
std::string without_computed_hints(llvm::StringRef text) {
  const llvm::Regex computed("^ *# *pragma +(unroll[ (].*[A-Za-z_]|clang +loop)");
  std::string kept;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (!line.contains("pragma") || !computed.match(line)) kept += line;
    kept += '\n';
  }
  return kept;
}

}  // namespace

Program run_clang(const ParseRequest& request) {
  std::vector<std::string> common = {"-xcl", "--target=spir64",  "-cl-no-stdinc",
                                     "-w",   "-ferror-limit=50", "-fno-caret-diagnostics"};
  std::vector<std::string> macros;
  for (const std::string& argument : request.arguments) {
    const bool is_macro = argument.starts_with("-D") || argument.starts_with("-U");
    (is_macro ? macros : common).push_back(argument);
  }
  std::string header = opencl_header;
  for (const auto& [name, value] : request.symbols) {
    // A macro that names itself counts as defined, and is not expanded further.
    macros.push_back(("-D" + name).append("=").append(name));
    header += "\nenum { " + name + " = " + std::to_string(value) + " };";
  }
  macros.insert(macros.begin(), common.begin(), common.end());

  Program program;
  std::string text;
  clang::tooling::runToolOnCodeWithArgs(std::make_unique<Preprocess>(program, text), request.source,
                                        macros, "source.cl");
  if (program.errors.empty() && text.empty()) program.errors.push_back({"Clang refuses an option"});
  if (!program.errors.empty()) return program;

  ParseRequest expanded = {without_computed_hints(text), common, request.symbols};
  expanded.arguments.insert(expanded.arguments.end(),
                            {"-Xclang", "-fdeclare-opencl-builtins", "-include", header_path});
  clang::tooling::runToolOnCodeWithArgs(
      std::make_unique<Parse>(program, expanded), expanded.source, expanded.arguments, "source.cl",
      "clang", std::make_shared<clang::PCHContainerOperations>(), {{header_path, header}});
  return program;
}

}  // namespace ocltune::syntax
