// The two forms of pginfo's report.
#pragma once

#include <string>

#include "model/overview.h"

namespace profgrind {

std::string as_text(const Profile& profile, const Overview& overview, bool includes_callers);
std::string as_json(const Profile& profile, const Overview& overview, bool includes_callers);

}  // namespace profgrind
