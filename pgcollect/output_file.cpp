#include "pgcollect/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/output.h"
#include "formats/detection.h"

namespace profgrind {

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  // `pgcollect ./program input` forgets FILE.
  if (struct stat old{}; stat(path_.c_str(), &old) == 0 && S_ISREG(old.st_mode) && old.st_size != 0) {
    const InputFormat format = detect_format(open_regular_file(path_).read_at(0, detection_size));
    if (format != InputFormat::pgdata && format != InputFormat::perfgrind) {
      throw UsageError("{} is {}, and would be overwritten; the first argument is the file to write", path_,
                       is_program(path_) ? "a program" : "not a .pgdata recording");
    }
  }
  file_ = open_existing_output(path_);
  is_new_ = !file_;
  if (is_new_) file_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file_) fail_to_write(path_);
}

OutputFile::~OutputFile() {
  if (is_new_ && size_ == 0) unlink(path_.c_str());
}

void OutputFile::append(std::string_view bytes) {
  if (size_ == 0 && S_ISREG(file_.status().st_mode) && ftruncate(file_.get(), 0) != 0) {
    fail_to_write(path_);
  }
  write_all(file_.get(), bytes, path_);
  size_ += bytes.size();
}

}  // namespace profgrind
