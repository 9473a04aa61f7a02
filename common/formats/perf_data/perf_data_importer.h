// Feeds the records of a perf.data through the collector's pipeline.
#pragma once

#include <optional>

#include "capture/profile_assembler.h"
#include "capture/record_order.h"
#include "formats/perf_data/perf_data_header.h"
#include "formats/reading.h"
#include "perf/record_decoder.h"

namespace profgrind {

class PerfDataImporter {
 public:
  // `modified` is the time of the file.
  PerfDataImporter(Profile& profile, PerfDataHeader& header, uint64_t modified, ReadSettings settings)
      : profile_(profile), header_(header), modified_(modified), settings_(std::move(settings)) {}

  // Gives the record's time, or 0.
  uint64_t add(std::string_view bytes);
  void finish();

 private:
  void start();
  void choose_events();
  void release_until(uint64_t time);
  void assemble(Record& record);
  void add_group_sample(const Record& leader);
  void identify(MappingRecord& mapping);

  Profile& profile_;
  PerfDataHeader& header_;
  uint64_t modified_;
  ReadSettings settings_;
  RecordDecoder decoder_;
  RecordOrder order_;
  std::optional<ProfileAssembler> assembler_;  // from the kernel's first record on
  size_t event_count_ = 0;
  bool is_same_kernel_ = false;
  uint64_t latest_ = 0;
  uint64_t latest_before_round_ = 0;
  uint64_t first_sample_time_ = UINT64_MAX;
  uint64_t last_sample_time_ = 0;
  uint64_t lost_in_rings_ = 0;
  uint64_t lost_samples_ = 0;
  FlatMap<std::pair<uint64_t, uint32_t>, uint64_t> counter_values_;
};

}  // namespace profgrind
