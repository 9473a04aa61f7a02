// Compiled once and put before every file, to shorten the build. Files still include what they use.
#include <fmt/core.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/small_vector.h"

#ifdef PROFGRIND_TESTS
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#endif
