#include "model/credentials.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string_view>

#include "base/file.h"
#include "base/text.h"

namespace profgrind {
namespace {

constexpr std::string_view mask = "***";
constexpr std::string_view blanks = " \t\n";
constexpr size_t npos = std::string_view::npos;

// An option whose name does not say that it takes a password.
struct PasswordOption {
  enum class Value { attached, next_word, after_user };

  std::string_view program;  // the start of its name, or a subcommand
  std::string_view option;
  Value value;
};

using enum PasswordOption::Value;
constexpr std::array<PasswordOption, 11> password_options{{{"mysql", "-p", attached},
                                                           {"mariadb", "-p", attached},
                                                           {"7z", "-p", attached},
                                                           {"sshpass", "-p", next_word},
                                                           {"mongo", "-p", next_word},
                                                           {"login", "-p", next_word},
                                                           {"redis-", "-a", next_word},
                                                           {"ldap", "-w", next_word},
                                                           {"curl", "-u", after_user},
                                                           {"curl", "--user", after_user},
                                                           {"curl", "--proxy-user", after_user}}};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

bool is_name_character(unsigned char character) {
  return std::isalnum(character) != 0 || character == '_' || character == '-' || character == '.';
}

// Splits --api-key, API_KEY and apiKey alike into "api" and "key".
std::vector<std::string> parts_of(std::string_view name) {
  std::vector<std::string> parts;
  unsigned char previous = '-';
  for (const char byte : name) {
    const auto character = static_cast<unsigned char>(byte);
    if (std::isalnum(character) != 0) {
      if (std::isalnum(previous) == 0 || (std::islower(previous) != 0 && std::isupper(character) != 0)) {
        parts.emplace_back();
      }
      parts.back() += static_cast<char>(std::tolower(character));
    }
    previous = character;
  }
  return parts;
}

// The last part of the name decides, so --password-file and --max-tokens keep their values.
bool is_credential(std::string_view name, std::string_view value) {
  if (name.starts_with("-D")) name.remove_prefix(2);  // a Java property or a macro
  const std::vector<std::string> parts = parts_of(name);
  if (value.empty() || parts.empty() || is_one_of(parts.front(), {"no", "ask", "skip"})) return false;
  const std::string& last = parts.back();
  if (last == "key") {
    return parts.size() > 1 &&
           is_one_of(parts[parts.size() - 2], {"api", "access", "secret", "private", "auth", "account",
                                               "encryption", "license", "master"});
  }
  if (last == "pass") return value.size() > 1;  // video encoders take `-pass 1`
  if (last == "pwd") return !value.starts_with('/');
  return is_one_of(last, {"auth", "authorization", "bearer", "cookie", "credential", "credentials", "passin",
                          "passout", "storepass", "keypass", "requirepass", "sshpass"}) ||
         std::ranges::any_of(std::array{"password", "passwd", "passphrase", "secret", "token", "apikey"},
                             [&](const char* ending) { return last.ends_with(ending); });
}

// Masks the password of scheme://user:password@host. A long user name without one is taken for a token.
std::string mask_urls(std::string_view word) {
  constexpr size_t shortest_token = 20;
  std::string result;
  for (size_t scheme_end = 0; (scheme_end = word.find("://")) != npos;) {
    result += word.substr(0, scheme_end + 3);
    word.remove_prefix(scheme_end + 3);
    const size_t at = word.substr(0, word.find_first_of("/ \t\n")).rfind('@');
    if (at == npos) continue;
    const size_t colon = word.substr(0, at).find(':');
    if (colon == npos && at < shortest_token) continue;
    result.append(word.substr(0, colon + 1)).append(mask);
    word.remove_prefix(at);
  }
  return result.append(word);
}

// Masks NAME=VALUE, "NAME":"VALUE" and `Header: value`, wherever they are in the word.
std::string mask_named_values(std::string_view word) {
  std::string result;
  for (size_t sign = 0; (sign = word.find_first_of("=:")) != npos;) {
    const bool is_json = word[sign] == ':' && word.substr(0, sign).ends_with('"');
    const size_t name_end = is_json ? sign - 1 : sign;
    size_t name_start = name_end;
    while (name_start > 0 && is_name_character(static_cast<unsigned char>(word[name_start - 1]))) {
      --name_start;
    }
    const std::string_view name = word.substr(name_start, name_end - name_start);
    const bool starts_word = name_start == 0 && (result.empty() || result.ends_with('='));
    const bool is_header =
        word[sign] == ':' && starts_word &&
        (word.substr(sign + 1).starts_with(' ') || name.ends_with("uthorization") || name.starts_with("X-"));
    const bool has_value = word[sign] == '=' || is_json || is_header;
    const size_t value_start =
        word[sign] == '=' ? sign + 1 : std::min(word.find_first_not_of(" \"", sign + 1), word.size());
    result += word.substr(0, value_start);
    word.remove_prefix(value_start);
    if (!has_value || !is_credential(name, word)) continue;
    // Within a query or a connection string, other settings follow the value.
    word.remove_prefix(starts_word ? word.size()
                                   : std::min(word.find_first_of(is_json ? "\"" : "&;"), word.size()));
    result += mask;
  }
  return result.append(word);
}

// Removes the first shell word from the script, and returns it without its quotes.
std::string take_shell_word(std::string_view& script) {
  std::string word;
  for (char quote = 0; !script.empty(); script.remove_prefix(1)) {
    const char character = script.front();
    const bool is_separator = std::string_view(" \t\n;&|()").find(character) != npos;
    if (quote == 0 && is_separator) break;
    if (character == '\\' && quote != '\'' && script.size() > 1) {
      script.remove_prefix(1);
      word += script.front();
    } else if (character == quote || (quote == 0 && (character == '"' || character == '\''))) {
      quote = quote == 0 ? character : '\0';
    } else {
      word += character;
    }
  }
  return word;
}

std::string mask_word(const std::string& word, std::string_view previous) {
  const bool is_option = previous.starts_with('-') && previous.find('=') == npos;
  if (is_option && !word.starts_with('-') && is_credential(previous, word)) return std::string(mask);
  const size_t first_blank = word.find_first_of(blanks);
  if (first_blank == npos) return mask_named_values(mask_urls(word));
  // Unless it follows `sh -c`, "PASSWORD=two words" is one assignment and not a script.
  const bool follows_dash_c = is_option && previous.ends_with('c') && !previous.starts_with("--");
  const std::string head = word.substr(0, first_blank + 1) + "value";
  const bool is_one_value = word.starts_with('{') || mask_named_values(head).ends_with(mask);
  return is_one_value && !follows_dash_c ? mask_named_values(mask_urls(word))
                                         : mask_credentials_in_script(word);
}

// Returns the number of characters before the password that the option puts in this word, or npos.
size_t password_start(const PasswordOption& known, std::string_view word, std::string_view previous) {
  const bool is_attached = word.starts_with(known.option) && word.size() > known.option.size();
  if (!is_attached && (previous != known.option || known.value == attached)) return npos;
  if (known.value != after_user) return is_attached ? known.option.size() : 0;
  if (is_attached && known.option.starts_with("--") && word[known.option.size()] != '=') return npos;
  return word.find(':') == npos ? npos : word.find(':') + 1;
}

}  // namespace

std::vector<std::string> mask_credentials(std::vector<std::string> words) {
  // Any word may name the program, since it can follow sudo, env or `docker exec`.
  std::array<bool, password_options.size()> is_expected{};
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view previous = i == 0 ? std::string_view() : words[i - 1];
    std::string& word = words[i] = mask_word(words[i], previous);
    for (size_t row = 0; row < password_options.size(); ++row) {
      const size_t start = is_expected[row] ? password_start(password_options[row], word, previous) : npos;
      if (start != npos) word.replace(start, npos, mask);
      is_expected[row] =
          start == npos && (is_expected[row] || base_name(word).starts_with(password_options[row].program));
    }
  }
  return words;
}

// Words without a credential keep their exact spelling.
std::string mask_credentials_in_script(std::string_view script) {
  std::string result;
  while (!script.empty()) {
    std::vector<std::string_view> spellings;
    std::vector<std::string> words;
    const char* copied = script.data();
    do {
      script.remove_prefix(std::min(script.find_first_not_of(" \t"), script.size()));
      const char* start = script.data();
      words.push_back(take_shell_word(script));
      spellings.emplace_back(start, script.data());
    } while (script.starts_with(' ') || script.starts_with('\t'));
    const std::vector<std::string> masked = mask_credentials(words);
    for (size_t i = 0; i < words.size(); ++i) {
      if (masked[i] == words[i]) continue;
      result.append(copied, spellings[i].data());
      result += spellings[i] == words[i] ? masked[i] : shell_words({&masked[i], 1});
      copied = spellings[i].data() + spellings[i].size();
    }
    if (!script.empty()) script.remove_prefix(1);  // the separator that ends the command
    result.append(copied, script.data());
  }
  return result;
}

}  // namespace profgrind
