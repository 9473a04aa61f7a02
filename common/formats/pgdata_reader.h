// Reads .pgdata. A damaged or unfinished file gives all that lies before the damage.
#pragma once

#include <string>
#include <string_view>

#include "base/console.h"
#include "profile/profile.h"

namespace profgrind {

struct PgdataContents {
  Profile profile;
  std::string damage;  // empty if the file is complete
};

// Throws Error if the bytes are no recording, or if nothing of it can be kept.
PgdataContents parse_pgdata(std::string_view bytes);

// The same for a path, or "-". Warns of damage.
Profile read_pgdata(const std::string& path, const Console& console);

}  // namespace profgrind
