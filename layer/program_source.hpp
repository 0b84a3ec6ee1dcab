#pragma once

#include <map>
#include <string>
#include <vector>

namespace ocltune::layer {

/// All that went into a build, in a form that needs no file outside it.
struct ProgramSource {
  /// Its #include lines, and those of the headers, name the keys of `headers`.
  std::string text;
  std::map<std::string, std::string> headers;
  /// Without -I.
  std::string options;
  /// Why it is incomplete, if it is.
  std::string obstacle;

  /// The same for two builds only if they had the same source, headers and options.
  std::string hash() const;
};

/// Reads the headers as the compiler would, at the time of the build. `given_headers` are those of
/// clCompileProgram, by their names.
ProgramSource compiled_source(std::string text, const std::string& options,
                              const std::map<std::string, std::string>& given_headers = {});

/// One source that builds what clLinkProgram made of the parts.
ProgramSource linked_source(const std::vector<const ProgramSource*>& parts,
                            const std::string& options);

}  // namespace ocltune::layer
