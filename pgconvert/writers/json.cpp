// Writes the function table, or the comparison, as JSON for scripts. docs/comparing.md lists the fields.
#include <cmath>
#include <nlohmann/json.hpp>

#include "pgconvert/analysis/ranking.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/table_layout.h"

namespace profgrind {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view json_signature = "{\n  \"creator\": \"pgconvert\",";

void add_change(Json& object, const Change& change) {
  object["before"] = change.before;
  object["after"] = change.after;
  object["change"] = std::isfinite(change.growth()) ? Json(change.growth()) : Json();
  object["margin"] = change.margin ? Json(std::round(*change.margin * 100) / 100) : Json();
  object["significant"] = change.margin ? Json(change.is_significant()) : Json();
}

Json describe_function(const Report& report, FunctionId id) {
  const Cost cost = report.tree().cost_of(id, report.settings.value);
  Json function{{"name", report.names[id]},
                {"object", object_name(report.profile, id)},
                {"self", cost.self},
                {"inclusive", cost.inclusive}};
  if (report.header.base_title) {
    add_change(function, report.changes().self[id]);
    add_change(function["inclusive_change"], report.changes().inclusive[id]);
  }
  return function;
}

}  // namespace

std::string write_json(const Report& report) {
  const ReportHeader& header = report.header;
  const ValueType& type = report.profile.value_types[report.settings.value];
  Json json{{"creator", "pgconvert"}, {"title", header.title},
            {"value", type.name},     {"unit", type.unit},
            {"notes", header.notes},  {"total", report.tree().total[report.settings.value]}};
  if (header.base_title) {
    add_change(json, report.changes().total);
    json["runs"] = {{"before", header.runs.base_count}, {"after", header.runs.input_count}};
  }
  std::vector<FunctionId> ranked = table_functions(report);
  if (report.settings.top != 0) ranked.resize(std::min(report.settings.top, ranked.size()));
  Json& functions = json["functions"] = Json::array();
  for (const FunctionId id : ranked) functions.push_back(describe_function(report, id));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

bool is_json_output(const ExistingFile& file) {
  return file.head.starts_with(json_signature);
}

}  // namespace profgrind
