// Feeds the records of a perf.data through the collector's pipeline.
#pragma once

#include <optional>

#include "capture/record_order.h"
#include "capture/record_pipeline.h"
#include "formats/perf_data/perf_data_header.h"
#include "formats/reading.h"
#include "perf/record_decoder.h"

namespace profgrind {

class PerfDataImporter {
 public:
  // `modified` is the file's modification time.
  PerfDataImporter(Recording& recording, SampleSink& sink, PerfDataHeader& header, uint64_t modified,
                   ReadSettings settings)
      : recording_(recording),
        sink_(sink),
        header_(header),
        modified_(modified),
        settings_(std::move(settings)) {}

  // Returns the record's time, or 0.
  uint64_t add(std::string_view bytes);
  void finish();

 private:
  void start();
  void choose_events();
  void release_until(uint64_t time);
  KernelSymbols load_kernel_symbols();
  void pass_on(Record& record);
  void add_sample(const Record& record);
  void add_group_sample(const Record& leader);
  void identify(MappingRecord& mapping);

  Recording& recording_;
  SampleSink& sink_;
  PerfDataHeader& header_;
  uint64_t modified_;
  ReadSettings settings_;
  RecordDecoder decoder_;
  RecordOrder order_;
  std::optional<RecordPipeline> pipeline_;  // created once the time of the first sample is known
  std::optional<size_t> event_count_;       // set by the kernel's first record
  bool ran_here_ = false;
  uint8_t first_sampled_event_ = UINT8_MAX;
  bool is_same_kernel_ = false;
  std::optional<MappingRecord> kernel_image_;
  uint64_t latest_ = 0;
  uint64_t latest_before_round_ = 0;
  uint64_t first_sample_time_ = UINT64_MAX;
  uint64_t last_sample_time_ = 0;
  uint64_t lost_samples_ = 0;
  FlatMap<std::pair<uint64_t, uint32_t>, uint64_t> counter_values_;
};

}  // namespace profgrind
