#pragma once

namespace ocltune::cli {

/// From now on, what cannot be written to `stderr` is dropped. A full disk, a closed stream or a
/// pipe without a reader then costs the progress lines, and not the tuning.
void ignore_standard_error_failures();

}  // namespace ocltune::cli
