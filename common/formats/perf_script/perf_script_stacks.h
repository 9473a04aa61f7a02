// Turns the frames that `perf script` prints into the same stacks that reading the perf.data itself would
// give.
#pragma once

#include <string>
#include <vector>

#include "formats/perf_script/perf_script_lines.h"
#include "model/import_builder.h"

namespace profgrind {

class ScriptStacks {
 public:
  // Fills the profile's code tables and its imported functions.
  explicit ScriptStacks(Profile& tables) : tables_(tables), builder_(tables, 0) {}

  bool has_frames() const { return !frames_.empty(); }
  bool has_seen_kernel() const { return has_seen_kernel_; }

  // Frames must be added leaf first.
  void add_frame(const ScriptFrame& frame);
  // Takes the "file:line" that `-F +srcline` prints below a frame. Returns false if the text is something
  // else.
  bool add_source_line(std::string_view text);
  void drop_frames() { frames_.clear(); }
  // The stack of the frames that were added since the last call.
  StackId take_stack();

 private:
  struct PendingFrame {
    uint64_t address = 0;
    std::string name = {};
    std::string object = {};
    std::string file = {};
    int64_t line = 0;
    bool is_inlined = false;
    bool is_kernel = false;
  };

  void add_kernel_frame();
  // The frames are those of one address, innermost first.
  LocationId location_of(std::span<const PendingFrame> frames);

  Profile& tables_;
  ImportBuilder builder_;
  std::vector<PendingFrame> frames_;
  bool has_seen_kernel_ = false;
  std::string key_;
  FlatMap<std::string, LocationId> locations_;
  FlatMap<std::string, ImportedMappingId> mappings_;
  FlatMap<std::pair<std::string, std::string>, ImportedFunctionId> functions_;
};

}  // namespace profgrind
