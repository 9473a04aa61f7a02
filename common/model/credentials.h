// Hides passwords and tokens in a command line, before it is stored or shown.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace profgrind {

// Replaces with *** the values of options, assignments, HTTP headers and URLs that look like credentials,
// also inside the script of `sh -c`. Masking the result again changes nothing.
std::vector<std::string> mask_credentials(std::vector<std::string> words);

// The same for commands that are written as one line of shell code.
std::string mask_credentials_in_script(std::string_view script);

}  // namespace profgrind
