// Tunes malloc for a short run that allocates much and frees little.
#pragma once

namespace profgrind {

// Page faults would take a third of a conversion. This keeps all memory in one heap that never shrinks,
// and asks for huge pages there.
void prepare_heap();

}  // namespace profgrind
