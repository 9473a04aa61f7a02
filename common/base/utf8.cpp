#include "base/utf8.h"

#include <utf8cpp/utf8/unchecked.h>

#include <iterator>

namespace profgrind {

std::string valid_utf8(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  // The checked variant would throw if the text ends in the middle of a character.
  utf8::unchecked::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

}  // namespace profgrind
