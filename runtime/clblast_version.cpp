#include <link.h>

#include <algorithm>
#include <filesystem>
#include <string>

namespace {

/// CLBlast has no call that gives its version, but its file is named libclblast.so.1.6.3.
int note_version(dl_phdr_info* object, std::size_t /*size*/, void* version) {
  constexpr std::string_view prefix = "libclblast.so.";
  const std::filesystem::path file = object->dlpi_name;
  if (!file.filename().string().starts_with("libclblast.so")) return 0;
  std::error_code missing;
  const std::string name = std::filesystem::canonical(file, missing).filename();
  if (name.starts_with(prefix) && std::ranges::count(name, '.') == 4) {
    *static_cast<std::string*>(version) = name.substr(prefix.size());
  }
  return 1;
}

}  // namespace

// ocltune/clblast.h declares it, and cannot be included without CLBlast's headers.
extern "C" const char* ocltune_clblast_source(const char* header_version) {
  std::string version = header_version;
  dl_iterate_phdr(note_version, &version);
  thread_local std::string source;
  source = "/* The kernels of CLBlast " + version + " */\n";
  return source.c_str();
}
