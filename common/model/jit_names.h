// Gives generated code the names that its compiler announced.
#pragma once

#include "model/profile.h"

namespace profgrind {

// Where an address held several functions in turn, each sample gets the one of its time, or no name if that
// is uncertain. Afterwards all generated code is in one module.
void name_generated_code(Profile& profile);

}  // namespace profgrind
