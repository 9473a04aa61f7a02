// Masking of credentials in command lines.
#include "model/credentials.h"

#include <gtest/gtest.h>

#include "base/text.h"

namespace profgrind {
namespace {

// The words are separated by `|`.
std::string masked(std::string_view command) {
  std::vector<std::string> words;
  while (!command.empty()) words.emplace_back(take_until(command, '|'));
  return join(mask_credentials(words), "|");
}

TEST(Credentials, AreMaskedAndNothingElseChanges) {
  for (const std::string command : {
           "app|--password=hunter2|--port=1",
           "app|--token|hunter2|input",
           "env|AWS_SECRET_ACCESS_KEY=hunter2|PGPASSWORD=hunter2|DB_PASS=hunter2|app",
           "java|-Ddb.password=hunter2|-DapiKey=hunter2",
           "docker|run|--env=GITHUB_TOKEN=hunter2|image",
           "sudo|/usr/bin/mysql|-uroot|-phunter2|shop",
           "sshpass|-p|hunter2|ssh|-p|22|host",
           "curl|-u|me:hunter2|-H|Authorization: hunter2|--header=X-Api-Key: hunter2",
           "psql|postgres://me:hunter2@host:5432/shop",
           "curl|https://host/path?access_token=hunter2&page=2",
           R"(curl|-d|{"user": "me", "password": "hunter2", "n": 1})",
           "app|Server=host;Password=hunter2;Database=shop",
           "psql|host=db password=hunter2 user=me",
           "sh|-c|TOKEN=hunter2 ./app  --secret hunter2 >'a b'; mysql -phunter2 && mkdir -pv a",
           "bash|-ec|curl -H 'Authorization: hunter2' \"$URL\"",
       }) {
    std::string expected = command;
    for (size_t at = 0; (at = expected.find("hunter2")) != std::string::npos;) expected.replace(at, 7, "***");
    EXPECT_EQ(masked(command), expected);
    EXPECT_EQ(masked(expected), expected);
  }
}

TEST(Credentials, AreMaskedToTheirEnd) {
  EXPECT_EQ(masked("app|--password=two words;&more"), "app|--password=***");
  EXPECT_EQ(masked("curl|-H|Authorization: Bearer abc"), "curl|-H|Authorization: ***");
  EXPECT_EQ(masked("sh|-c|app --password \"two words\" in"), "sh|-c|app --password '***' in");
  EXPECT_EQ(masked("git|https://0123456789abcdefghijklmn@host/r"), "git|https://***@host/r");
}

TEST(Credentials, InnocentArgumentsStay) {
  for (const char* command :
       {"app|--password-file=/etc/p|--max-tokens|100|--no-password|shop|--token|--verbose",
        "sort|--key=2|token.c", "mkdir|-p|secret|token", "mysql|-p|shop", "ffmpeg|-pass|1|-Rpass=inline",
        "env|PWD=/home|ls", "docker|run|-u|1:1|-p|80:80|--author=me",
        "git|ssh://git@host:22/r|http://host:80/a@b", "app|Token::next",
        "sh|-c|echo 'it is  \"open; x=$(date)", "app||--password="}) {
    EXPECT_EQ(masked(command), command);
  }
}

}  // namespace
}  // namespace profgrind
