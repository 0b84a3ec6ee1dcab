#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace ocltune {

/// A source with its options, written so that it can share one program with others.
class ProgramPart {
 public:
  /// Nothing where it could mean something else beside other parts, or change their meaning.
  /// What cannot be foreseen from the text, such as a name that is the compiler's own, makes the
  /// merged program fail to build.
  static std::optional<ProgramPart> of(const std::string& source, const std::string& options);

  /// Its options without the macros. Parts can be merged where these are the same.
  const std::string& options() const { return options_; }
  /// The source with its macros set, and its top-level names changed as by name_in_part. It leaves
  /// every macro as it found it.
  std::string text(std::size_t number) const;

 private:
  bool take_options(const std::string& options);

  std::string source_;
  std::string options_;
  std::vector<std::pair<std::string, std::string>> passed_macros_;
  std::set<std::string> own_macros_;
  std::set<std::string> names_;
};

/// What a kernel or a type is called in the part with this number.
std::string name_in_part(const std::string& name, std::size_t number);
/// The reverse, for a name or a type such as "struct NAME*". Other text stays as it is.
std::string name_in_source(std::string name);

}  // namespace ocltune
