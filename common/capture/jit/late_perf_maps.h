// Names generated code from perf maps that were written after the recording had ended. A JVM writes its map
// only when it exits, or when `jcmd PID Compiler.perfmap` asks for it.
#pragma once

#include <map>

#include "model/recording.h"

namespace profgrind {

// Passes samples on to another sink, and learns from them which process owns each module of generated code.
class LatePerfMaps final : public SampleSink {
 public:
  LatePerfMaps(Recording& recording, SampleSink& next) : recording_(recording), next_(next) {}

  void add(const Sample& sample) override;
  // Adds the maps' functions to the recording. Functions that the recording already has take precedence.
  void finish();

 private:
  Recording& recording_;
  SampleSink& next_;
  uint32_t checked_modules_ = 0;
  std::map<ModuleId, uint32_t> pids_;  // 0 until a sample hits the module
  size_t unknown_pids_ = 0;
};

}  // namespace profgrind
