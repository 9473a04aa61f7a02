#include "base/utf8.h"

#include <gtest/gtest.h>

namespace profgrind {
namespace {

TEST(Utf8, KeepsValidText) {
  EXPECT_EQ(valid_utf8("aé€😀"), "aé€😀");
}

TEST(Utf8, ReplacesInvalidBytesAndACharacterThatIsCutShort) {
  EXPECT_EQ(valid_utf8("a\xffz"), "a\uFFFDz");
  EXPECT_EQ(valid_utf8("caf\xe9 noir"), "caf\uFFFD noir");
  EXPECT_EQ(valid_utf8("a\xe2\x82"), "a\uFFFD");
}

}  // namespace
}  // namespace profgrind
