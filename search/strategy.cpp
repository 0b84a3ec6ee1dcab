#include "ocltune/search/strategy.hpp"
