#pragma once

#include <string>
#include <vector>

namespace ocltune {

/// A member of an object, or an item of a list, with the comment above it.
struct DraftLine {
  /// Empty in a list.
  std::string key;
  /// JSON. Empty: the line is only its comment.
  std::string value;
  std::string comment;
};
using DraftLines = std::vector<DraftLine>;

/// How a comment begins where the file may be wrong.
inline const std::string guess_mark = "GUESS: ";

/// A problem file of one launch, with comments.
struct Draft {
  std::string kernel;
  std::string source_file;
  std::string options;
  bool rewrite = true;
  std::vector<std::string> other_kernels;
  DraftLines sizes;
  DraftLines parameters;
  DraftLines defines;
  DraftLines constraints;
  DraftLines defaults;
  DraftLines buffers;
  DraftLines args;
  /// Expressions, one for each axis.
  std::vector<std::string> global;
  std::vector<std::string> local;
  std::string global_comment;
  DraftLines check_sizes;
};

std::string json_string(const std::string& text);
/// A number stays one; any other expression becomes a string.
std::string json_expression(const std::string& text);
std::string draft_text(const Draft& draft);

}  // namespace ocltune
