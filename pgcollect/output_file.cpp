#include "pgcollect/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <tuple>

#include "base/error.h"
#include "base/output.h"
#include "base/text.h"
#include "formats/detection.h"

namespace profgrind {

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  // This catches `pgcollect script.py input`, where the first word is not executable and so is taken as FILE.
  if (struct stat old{}; stat(path_.c_str(), &old) == 0 && S_ISREG(old.st_mode) && old.st_size != 0) {
    const InputFormat format = detect_format(open_regular_file(path_).read_at(0, detection_size));
    if (format != InputFormat::pgdata && format != InputFormat::perfgrind) {
      throw UsageError("{} is {}, and would be overwritten; the first argument is the file to write", path_,
                       is_program(path_) ? "a program" : "not a .pgdata recording");
    }
    was_recording_ = true;
  }
  file_ = open_existing_output(path_);
  is_new_ = !file_;
  if (is_new_) file_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file_) fail_to_write(path_);
}

OutputFile::~OutputFile() {
  if (is_new_ && size_ == 0) unlink(path_.c_str());
}

// A recording holds command lines and paths, so it is private to the user who asked for it, also under sudo.
void OutputFile::start_file() {
  if (ftruncate(file_.get(), 0) != 0) fail_to_write(path_);
  fchmod(file_.get(), 0600);
  const auto id_from = [](const char* variable) {
    const char* text = std::getenv(variable);
    return static_cast<uint32_t>(
        parse_number(text != nullptr ? text : "").value_or(UINT32_MAX));  // -1 leaves the id unchanged
  };
  if (geteuid() == 0 && (is_new_ || was_recording_)) {
    std::ignore = fchown(file_.get(), id_from("SUDO_UID"), id_from("SUDO_GID"));
  }
}

void OutputFile::append(std::string_view bytes) {
  if (size_ == 0 && S_ISREG(file_.status().st_mode)) start_file();
  write_all(file_.get(), bytes, path_);
  size_ += bytes.size();
}

}  // namespace profgrind
