#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ocltune {

/// The files end to end, with their includes inlined and #line directives that keep the compiler's
/// messages true. An include is looked for beside its includer, in `folder`, and in each -I of
/// `options`. Names are relative to `folder`, so moving it does not change the text.
std::string read_source(const std::filesystem::path& folder, const std::vector<std::string>& files,
                        const std::string& options);

}  // namespace ocltune
