#include "base/input.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/clock.h"
#include "base/error.h"
#include "base/gzip.h"
#include "base/output.h"
#include "base/text.h"

namespace profgrind {
namespace {

constexpr size_t first_block_size = 16 << 10;
constexpr size_t block_size = 256 << 10;
constexpr size_t longest_line = 64 << 20;
// Guards against decompression bombs: beyond this size, the compression ratio is limited.
constexpr size_t unchecked_size = 256 << 20;
constexpr uint64_t max_compression_ratio = 100;

}  // namespace

Input::Input(const std::string& path)
    : Input(FileDescriptor(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC))) {}

Input::Input(FileDescriptor file) : file_(std::move(file)) {
  if (file_) stream_.reset(gzdopen(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0), "r"));
  if (!stream_) throw Error("cannot read: {}", system_message());
  const struct stat status = file_.status();
  modified_ = S_ISREG(status.st_mode) ? nanoseconds(status.st_mtim) : now(CLOCK_REALTIME);
  if (S_ISREG(status.st_mode)) size_ = static_cast<uint64_t>(status.st_size);
  if (S_ISFIFO(status.st_mode)) fcntl(file_.get(), F_SETPIPE_SZ, 1 << 20);
}

void Input::fill(size_t count) {
  if (has_ended_) return;
  if (start_ != 0) std::memmove(buffer_.get(), buffer_.get() + start_, end_ - start_);
  end_ -= std::exchange(start_, 0);
  if (capacity_ < std::max(count, block_size)) {
    capacity_ = std::max(count, capacity_ == 0 ? first_block_size : block_size);
    void* grown = std::realloc(buffer_.get(), capacity_);
    if (grown == nullptr) throw std::bad_alloc();
    std::ignore = buffer_.release();
    buffer_.reset(static_cast<char*>(grown));
  }
  end_ += gzfread(buffer_.get() + end_, 1, capacity_ - end_, stream_.get());
  has_ended_ = end_ < capacity_;
  if (report_progress_) {
    report_progress_(size_ != 0 ? static_cast<uint64_t>(gzoffset(stream_.get())) : position_, size_);
  }
  int status = Z_OK;
  gzerror(stream_.get(), &status);
  if (status == Z_ERRNO) throw Error("cannot read: {}", system_message());
  if (status != Z_OK) throw Error("the gzip data is {}", status == Z_BUF_ERROR ? "cut short" : "damaged");
}

bool Input::skip(uint64_t count) {
  while (count != 0) {
    const size_t step = std::min<uint64_t>(peek(1).size(), count);
    if (step == 0) return false;
    start_ += step;
    position_ += step;
    count -= step;
  }
  return true;
}

std::optional<std::string_view> Input::read_line() {
  for (std::string_view text = peek(1); !text.empty(); text = peek(2 * text.size())) {
    // Searching in blocks keeps a file without any LF from being scanned to the buffer's end for each line.
    size_t end = std::string_view::npos;
    for (size_t at = 0; at < text.size() && end == std::string_view::npos; at += 1024) {
      const std::string_view part = text.substr(at, 1024);
      const size_t feed = part.find('\n');
      if (const size_t found = std::min(feed, part.substr(0, feed).find('\r'));
          found != std::string_view::npos) {
        end = at + found;
      }
    }
    if (std::min(end, text.size()) > longest_line) {
      throw Error("a line is longer than the limit of {}", format_bytes(longest_line));
    }
    if (!has_ended_ && end >= text.size() - 1) continue;
    const std::string_view line = text.substr(0, end);
    skip(std::min(text.size(), line.size() + (text.substr(line.size()).starts_with("\r\n") ? 2 : 1)));
    return line;
  }
  return std::nullopt;
}

std::string_view Input::read_rest(size_t limit) {
  if (!has_ended_ && position_ == 0 && size_ != 0 && size_ <= limit && gzdirect(stream_.get()) == 0) {
    try_gunzip_whole_file(std::min(limit, unchecked_size));
  }
  for (size_t wanted = size_ + 1; !has_ended_; wanted = 2 * capacity_) {
    if (std::max<uint64_t>(end_ - start_, size_) > limit) {
      throw Error("it is larger than the limit of {}", format_bytes(limit));
    }
    if (end_ > unchecked_size &&
        end_ / max_compression_ratio > static_cast<uint64_t>(gzoffset(stream_.get()))) {
      throw Error("it unpacks to over {} times its size; if that is right, run gunzip first",
                  max_compression_ratio);
    }
    fill(std::min(wanted, limit + 1));
  }
  return peek(0);
}

// libdeflate is faster than zlib but cannot stream. If this fails, zlib reads the file and reports any
// damage.
void Input::try_gunzip_whole_file(size_t limit) {
  const std::string packed = file_.read_at(0, size_);
  const size_t size = stated_gunzipped_size(packed);
  Owner<char, free> plain(static_cast<char*>(size <= limit ? std::malloc(size + 1) : nullptr));
  if (!plain || !gunzip(packed, {plain.get(), size})) return;
  buffer_ = std::move(plain);
  capacity_ = end_ = size;
  has_ended_ = true;
}

const FileDescriptor* Input::random_access() const {
  return size_ != 0 && gzdirect(stream_.get()) != 0 ? &file_ : nullptr;
}

Input Input::copy_to_file() {
  FileDescriptor copy = open_nameless_file();
  if (!copy) throw Error("cannot make a temporary copy: {}", system_message());
  for (std::string_view block; !(block = peek(1)).empty(); skip(block.size())) {
    write_all(copy.get(), block, "a temporary copy");
  }
  lseek(copy.get(), 0, SEEK_SET);
  Input result(std::move(copy));
  result.report_progress_ = report_progress_;
  return result;
}

}  // namespace profgrind
