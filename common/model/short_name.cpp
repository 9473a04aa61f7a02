#include "model/short_name.h"

#include <cctype>

#include "base/text.h"

namespace profgrind {
namespace {

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

// The length of the bracketed text at the start. Within parentheses, < and > may be comparisons.
size_t bracketed_length(std::string_view text) {
  int angles = 0;
  int parentheses = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(') ++parentheses;
    if (text[i] == ')') --parentheses;
    if (parentheses == 0 && text[i] == '<') ++angles;
    if (parentheses == 0 && text[i] == '>' && text[i - 1] != '-') --angles;
    if (angles == 0 && parentheses == 0) return i + 1;
  }
  return text.size();
}

// The length of the token at the start of the text if its brackets are part of the name, as in `operator()`.
// Otherwise 0.
size_t protected_length(std::string_view text) {
  for (const std::string_view word :
       {"(anonymous namespace)", "::<impl ", "operator()", "operator<=>", "operator<<", "operator<"}) {
    if (text.starts_with(word)) return word.size();
  }
  return 0;
}

}  // namespace

std::string shorten(std::string_view name) {
  std::string result;
  while (!name.empty()) {
    if (const size_t length = protected_length(name); length != 0) {
      result += name.substr(0, length);
      name.remove_prefix(length);
      if (name.starts_with(" <")) name.remove_prefix(1);
      if (result.ends_with('<') || result.ends_with(')') || result.ends_with('>')) {
        while (name.starts_with('<') || name.starts_with('(')) name.remove_prefix(bracketed_length(name));
      }
      continue;
    }
    if (name.starts_with("[abi:")) {
      take_until(name, ']');
      continue;
    }
    if (name.starts_with("::<")) name.remove_prefix(2);
    // At the start of a Rust path, `<Type as Trait>` is the name itself.
    const bool follows_name =
        !result.empty() && (is_word_character(result.back()) ||
                            std::string_view("]}=+-*/>!").find(result.back()) != std::string::npos);
    if (follows_name && (name.front() == '<' || name.front() == '(')) {
      name.remove_prefix(bracketed_length(name));
      if (name == " const" || name.starts_with(" const::") || name.starts_with(" const [")) {
        name.remove_prefix(std::string_view(" const").size());
      }
    } else {
      result += name.front();
      name.remove_prefix(1);
    }
  }
  return result;
}

std::string in_brackets(std::string_view name) {
  return name.starts_with('[') && name.ends_with(']') ? std::string(name) : "[" + std::string(name) + "]";
}

}  // namespace profgrind
