#include "ocltune/space/error.hpp"
