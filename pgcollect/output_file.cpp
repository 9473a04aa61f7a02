#include "pgcollect/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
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
  file_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  is_new_ = static_cast<bool>(file_);
  if (!file_) file_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (!file_) throw Error("{}: cannot write: {}", path_, system_message());
}

OutputFile::~OutputFile() {
  if (is_new_ && size_ == 0) unlink(path_.c_str());
}

void OutputFile::append(std::string_view bytes) {
  if (size_ == 0 && S_ISREG(file_.status().st_mode) && ftruncate(file_.get(), 0) != 0) {
    throw Error("{}: cannot write: {}", path_, system_message());
  }
  write_all(file_.get(), bytes, path_);
  size_ += bytes.size();
}

}  // namespace profgrind
