// Gives generated code the names that its compiler announced.
#pragma once

#include <span>

#include "model/recording.h"

namespace profgrind {

// If an address held several functions over time, each sample gets the function that was there at its time,
// or no name if that is uncertain. Afterwards, all generated code is in one module.
void name_generated_code(Recording& recording, std::span<Sample> samples);

}  // namespace profgrind
