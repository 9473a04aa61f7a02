// A scratch directory in which to run shell commands, with the built programs on the PATH. Its name has a
// space in it, so every test also tries that.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace profgrind::testing {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  std::string path(std::string_view name = "") const;
  void write(std::string_view name, std::string_view contents) const;
  std::string read(std::string_view name) const;

  // In the command, "$SOURCE" is the project's root and "$PROGRAMS" its tests/programs. Throws if the command
  // exceeds the time limit.
  Outcome run(const std::string& command) const;
  // Runs the command and returns its standard output. Throws unless the status is 0.
  std::string check(const std::string& command) const;

 private:
  std::string directory_;
};

// Shell code that waits until the condition holds. After 6,000 tries, which take at least a minute, it gives
// up and makes Workspace::run throw.
std::string wait_for(const std::string& condition);

std::string read_file(const std::string& path);
std::string source_root();
std::string program_directory();
std::vector<std::string> lines_of(std::string_view text);
// The number of the line of a file in tests/programs that ends with `// line: marker`.
uint32_t marked_line(const std::string& program, const std::string& marker);

}  // namespace profgrind::testing
