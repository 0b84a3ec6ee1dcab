#pragma once

#include <string>

// What the names that tuners' users commonly give say of a parameter, where no launch tells.
namespace ocltune {

/// Such as block_size_x, LOCAL_SIZE or WG.
bool names_work_group_side(const std::string& name);
/// Such as tile_size_x, WPT or ROWS_PER_ITEM.
bool names_work_per_item(const std::string& name);
bool names_x_axis(const std::string& name);
bool names_y_axis(const std::string& name);

}  // namespace ocltune
