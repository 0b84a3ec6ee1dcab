#include "ocltune/draft/scaffold.hpp"

#include <algorithm>
#include <sstream>

#include "ocltune/base/files.hpp"
#include "ocltune/draft/kernel_facts.hpp"
#include "ocltune/problem/source/source_files.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;

/// A #define for each -D, so that the source is read as it is compiled.
std::string option_macros(const std::string& options, const Scope& missing) {
  std::string lines;
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    if (!word.starts_with("-D")) continue;
    word.erase(0, 2);
    if (word.empty()) words >> word;
    std::ranges::replace(word, '=', ' ');
    lines += "#define " + word + "\n";
  }
  for (const auto& [name, value] : missing) {
    if (value.is_word()) lines += "#define " + name + " " + value.word() + "\n";
  }
  return lines;
}

const KernelSignature& choose_kernel(const std::vector<KernelSignature>& kernels,
                                     const ScaffoldSettings& settings) {
  if (kernels.empty()) throw Error("it holds no kernel; name a file with a `kernel void` function");
  const std::string wanted =
      settings.kernel.empty() ? settings.source.stem().string() : settings.kernel;
  const auto found = std::ranges::find(kernels, wanted, &KernelSignature::name);
  if (found != kernels.end()) return *found;
  if (settings.kernel.empty()) return kernels.front();
  std::vector<std::string> names(kernels.size());
  std::ranges::transform(kernels, names.begin(), &KernelSignature::name);
  throw unknown_name("kernel", wanted, names);
}

Draft make_draft(const std::string& source, const ScaffoldSettings& settings) {
  const CompiledSource compiled = ask_compiler(source, settings.options, settings.pool);
  const KernelSignature& kernel = choose_kernel(compiled.kernels, settings);
  const std::string given = option_macros(settings.options, compiled.missing_macros);
  std::vector<Definition> definitions = outline(without_comments(source));
  for (const Definition& macro : outline(given)) {
    std::erase_if(definitions, [&](const Definition& other) { return other.name == macro.name; });
    definitions.push_back(macro);
  }
  KernelFacts facts{kernel, definitions, KernelBody(definitions, kernel.name)};
  Extents extents(facts.body, facts.constants);
  Draft draft{.kernel = kernel.name, .options = settings.options};
  for (const KernelSignature& other : compiled.kernels) {
    if (other.name != kernel.name) draft.other_kernels.push_back(other.name);
  }
  draft_macros(facts, compiled.missing_macros, draft);
  find_size_arguments(facts);
  draft_launch(facts, extents, draft);
  draft_sizes(facts, draft);
  draft_arguments(facts, extents, draft);
  return draft;
}

}  // namespace

Scaffold write_scaffold(const ScaffoldSettings& settings) {
  const fs::path file = settings.output.empty()
                            ? fs::path(settings.source).replace_extension(".json")
                            : settings.output;
  std::error_code unknown;
  if (fs::exists(fs::symlink_status(file, unknown))) {
    throw Error(file.string() + " exists; remove it, or name another file with -o");
  }
  const fs::path folder = fs::weakly_canonical(fs::absolute(file).parent_path(), unknown);
  if (!fs::is_directory(folder, unknown)) {
    throw Error("there is no folder " + folder.string() + "; create it");
  }
  const fs::path source_folder =
      fs::weakly_canonical(fs::absolute(settings.source).parent_path(), unknown);
  const std::string source_file =
      (source_folder / settings.source.filename()).lexically_proximate(folder);
  const std::string source = read_source(folder, {source_file}, settings.options);
  Draft draft = at_place(settings.source.string(), [&] { return make_draft(source, settings); });
  draft.source_file = source_file;
  const std::string text = draft_text(draft);
  write_file(file, {text});
  Scaffold scaffold{file, draft.kernel, draft.other_kernels};
  for (std::size_t at = text.find(guess_mark); at != std::string::npos;
       at = text.find(guess_mark, at + 1)) {
    ++scaffold.guesses;
  }
  return scaffold;
}

}  // namespace ocltune
