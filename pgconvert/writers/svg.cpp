// Writes a flame graph as an SVG image. It has no script, since sites show it as a plain image.
#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "model/function_paths.h"
#include "pgconvert/writers/output_format.h"
#include "pgconvert/writers/svg_text.h"
#include "pgconvert/writers/table_layout.h"

namespace profgrind {
namespace {

constexpr std::string_view svg_signature = "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"profgrind\" ";
constexpr double image_width = 1200;
constexpr double image_margin = 10;
constexpr double graph_width = image_width - 2 * image_margin;
constexpr double narrowest_box = 1.5;
constexpr size_t box_height = 18;
constexpr size_t most_box_rows = 120;

// In a comparison the cost is the change, and the size is before plus after.
struct FlameAmount {
  int64_t cost = 0;
  int64_t size = 0;

  void operator+=(FlameAmount other) {
    cost += other.cost;
    size += other.size;
  }
};

struct FlameBox {
  FunctionPathId path{};
  FunctionId function = no_id<FunctionId>;  // no_id for the root, and for merged narrow boxes
  size_t crowd = 0;                         // how many narrow boxes were merged into this one
  FlameAmount amount = {};
  size_t depth = 0;
  double x = image_margin;
  double width = graph_width;
};

// Returns the boxes row by row, with the widest of a function's callees first.
std::vector<FlameBox> lay_out_flames(const Report& report) {
  const Profile& profile = report.profile;
  const FunctionPaths tree(profile);
  Table<FunctionPathId, FlameAmount> amounts(tree.paths.size());
  for (size_t row = 0; row < profile.rows.size(); ++row) {
    const int64_t value = profile.values_of(row)[report.settings.value];
    amounts[tree.of_stack[profile.rows[row].stack]] += {value, std::abs(value)};
  }
  std::vector<FunctionPathId> by_parent;
  const auto parent_of = [&](FunctionPathId id) { return tree.paths[id].parent; };
  for (uint32_t index = tree.paths.size(); index-- > 1;) {
    const FunctionPathId id{index};
    amounts[parent_of(id)] += amounts[id];
    if (amounts[id].size != 0) by_parent.push_back(id);
  }
  if (by_parent.empty()) return {};
  std::ranges::sort(by_parent, {}, parent_of);

  std::vector<FlameBox> boxes{{.path = FunctionPaths::root, .amount = amounts[FunctionPaths::root]}};
  const double scale = graph_width / static_cast<double>(boxes.front().amount.size);
  const auto width_of = [&](FlameAmount amount) { return scale * static_cast<double>(amount.size); };
  for (size_t next = 0; next < boxes.size() && boxes[next].depth < most_box_rows; ++next) {
    const FlameBox parent = boxes[next];
    if (parent.crowd != 0) continue;
    const std::span children(std::ranges::lower_bound(by_parent, parent.path, {}, parent_of),
                             std::ranges::upper_bound(by_parent, parent.path, {}, parent_of));
    std::ranges::sort(children, {}, [&](FunctionPathId id) {
      return std::pair(-amounts[id].size, std::string_view(report.names[tree.paths[id].function]));
    });
    FlameBox rest{.depth = parent.depth + 1, .x = parent.x};
    for (const FunctionPathId id : children) {
      if (const double width = width_of(amounts[id]); width >= narrowest_box) {
        boxes.push_back({id, tree.paths[id].function, 0, amounts[id], rest.depth, rest.x, width});
        rest.x += width;
      } else {
        rest.amount += amounts[id];
        ++rest.crowd;
      }
    }
    rest.width = width_of(rest.amount);
    if (rest.width >= narrowest_box) boxes.push_back(rest);
  }
  return boxes;
}

class FlamePainter {
 public:
  FlamePainter(const Report& report, std::span<const FlameBox> boxes)
      : report_(report), text_(report), is_comparison_(report.header.base_title.has_value()) {
    for (const FlameBox& box : boxes) largest_cost_ = std::max(largest_cost_, std::abs(box.amount.cost));
  }

  std::string paint(const FlameBox& box, size_t top) const {
    const size_t y = top + box.depth * box_height;
    const std::string name = box.function != no_id<FunctionId> ? report_.names[box.function]
                             : box.crowd != 0                  ? format_count(box.crowd, "narrow function")
                                                               : "all";
    const auto [cost, size] = box.amount;
    const std::string sides = !is_comparison_
                                  ? ""
                                  : fmt::format(", from {} to {}", text_.unsigned_amount((size - cost) / 2),
                                                text_.unsigned_amount(cost + (size - cost) / 2));
    const std::string figure = is_comparison_ ? text_.amount(cost) : text_.share(cost);
    const std::string label = fit_label(name, figure, box.width - 6);
    return fmt::format(
        R"(<g><title>{}: {} ({}){}</title><rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="{}"/>{}</g>)"
        "\n",
        escape_xml(name), text_.amount(cost), text_.share(cost), sides, box.x, y, box.width - 0.6,
        box_height - 1, fill_of(box),
        label.empty()
            ? ""
            : fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", box.x + 3, y + 13, escape_xml(label)));
  }

 private:
  using Rgb = std::array<double, 3>;
  static constexpr Rgb grey{228, 226, 222};

  static std::string mix(const Rgb& from, const Rgb& to, double part) {
    const auto channel = [&](size_t i) { return std::lround(std::lerp(from[i], to[i], part)); };
    return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2));
  }

  bool is_noise(const FlameBox& box) const {
    const Changes& changes = report_.changes();
    if (box.function == no_id<FunctionId>) return changes.total.is_noise();
    return changes.inclusive[box.function].is_noise() && changes.self[box.function].is_noise();
  }

  std::string fill_of(const FlameBox& box) const {
    if (is_comparison_) {
      const double share =
          static_cast<double>(std::abs(box.amount.cost)) / static_cast<double>(largest_cost_);
      const double heat = share == 0 ? 0 : is_noise(box) ? 0.12 : 0.3 + 0.7 * std::sqrt(share);
      return mix(grey, box.amount.cost > 0 ? Rgb{248, 98, 88} : Rgb{88, 152, 248}, heat);
    }
    if (box.function == no_id<FunctionId> ||
        report_.profile.functions[box.function].pseudo != PseudoFrame::none) {
      return mix(grey, grey, 0);
    }
    // A function has the same color in every image.
    uint32_t hash = 0;
    for (const char letter : report_.names[box.function]) {
      hash = (hash + static_cast<uint8_t>(letter)) * 0x9e3779b1;
    }
    return mix({247, 148, 104}, {250, 218, 122}, (hash >> 24) / 255.0);
  }

  const Report& report_;
  ValueText text_;
  bool is_comparison_;
  int64_t largest_cost_ = 1;
};

std::vector<std::string> flame_captions(const Report& report, std::span<const FlameBox> boxes) {
  std::vector<std::string> lines = describe_profile(report);
  if (boxes.empty()) {
    lines.push_back(explain_no_rows(report).value_or(""));
    return lines;
  }
  if (report.header.base_title) {
    lines.push_back(describe_noise(report).front());
    lines.emplace_back("red is more, blue is less, and pale is within noise; a width is before plus after");
  }
  if (report.settings.is_inverted) lines.emplace_back("inverted: each function stands above its callers");
  if (boxes.back().depth == most_box_rows) {
    lines.push_back(fmt::format(
        "stacks are cut after {} frames; --collapse-recursion or --hide shortens them", most_box_rows));
  }
  return lines;
}

}  // namespace

std::string write_svg(const Report& report) {
  const std::vector<FlameBox> boxes = lay_out_flames(report);
  std::string body;
  size_t top = 6;
  for (const std::string& caption : flame_captions(report, boxes)) {
    const std::string_view style = body.empty() ? R"(font-weight="bold")" : R"(fill="#55575c")";
    for (const std::string& line : wrap_to_width(caption, graph_width)) {
      body += fmt::format("<text x=\"{}\" y=\"{}\" {}>{}</text>\n", image_margin, top + 13, style,
                          escape_xml(line));
      top += box_height;
    }
  }
  top += 6;
  const FlamePainter painter(report, boxes);
  for (const FlameBox& box : boxes) body += painter.paint(box, top);
  return fmt::format(
      "{0}width=\"{1}\" height=\"{2}\" viewBox=\"0 0 {1} {2}\" {3} fill=\"#1f2023\">\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{4}</svg>\n",
      svg_signature, image_width, top + (boxes.empty() ? 0 : boxes.back().depth + 1) * box_height + 8,
      svg_font, body);
}

bool is_svg_output(const ExistingFile& file) {
  return file.head.starts_with(svg_signature);
}

}  // namespace profgrind
