#include "pgconvert/terminal/listing.h"

#include "pgconvert/analysis/ranking.h"
#include "pgconvert/writers/table_layout.h"
#include "pgconvert/writers/tree_layout.h"

namespace profgrind {
namespace {

class TableListing : public Listing {
 public:
  explicit TableListing(const Report& report)
      : report_(report), functions_(table_functions(report)), layout_(report, functions_) {}

  TextLine heading() const override { return layout_.heading(); }
  size_t size() const override { return functions_.size(); }
  TextLine line(size_t index) const override {
    return layout_.row(functions_[index], fitted_name(report_, functions_[index], layout_.indent()));
  }
  FunctionId function_at(size_t index) const override { return functions_[index]; }

 private:
  const Report& report_;
  std::vector<FunctionId> functions_;
  TableLayout layout_;
};

class TreeListing : public Listing {
 public:
  TreeListing(const Report& report, bool is_inverted)
      : tree_(report, is_inverted ? CallTree::Direction::to_callers : CallTree::Direction::to_callees),
        layout_(report, is_inverted) {
    std::vector<CallTree::Branch> roots = tree_.roots();
    int64_t total = 0;
    for (const CallTree::Branch& root : roots) total += root.weight;
    // Initially, the branches with at least a tenth of the total cost are open.
    rows_ = unfold(std::move(roots), 0, is_inverted ? INT64_MAX : total / 10);
  }

  TextLine heading() const override { return layout_.heading(); }
  size_t size() const override { return rows_.size(); }
  TextLine line(size_t index) const override {
    const Entry& row = rows_[index];
    return layout_.row(row.branch, row.depth, !row.branch.has_children ? "  " : is_open(index) ? "- " : "+ ");
  }
  FunctionId function_at(size_t index) const override { return rows_[index].branch.function; }

  bool fold(size_t index, Fold how) override {
    const Entry& row = rows_[index];
    const bool was_open = is_open(index);
    if (!row.branch.has_children || how == (was_open ? Fold::open : Fold::close)) return false;
    std::vector<Entry> below;
    if (!was_open || how == Fold::open_deeply) {
      below = unfold(tree_.children(row.branch), row.depth + 1,
                     how == Fold::open_deeply ? row.branch.weight / 50 : INT64_MAX);
    }
    const auto first = rows_.begin() + static_cast<ptrdiff_t>(index) + 1;
    const auto last =
        std::find_if(first, rows_.end(), [&](const Entry& other) { return other.depth <= row.depth; });
    rows_.insert(rows_.erase(first, last), std::make_move_iterator(below.begin()),
                 std::make_move_iterator(below.end()));
    return true;
  }

  std::optional<size_t> parent_of(size_t index) const override {
    for (size_t above = index; rows_[index].depth != 0 && above-- > 0;) {
      if (rows_[above].depth < rows_[index].depth) return above;
    }
    return std::nullopt;
  }

 private:
  struct Entry {
    CallTree::Branch branch;
    size_t depth;
  };

  bool is_open(size_t index) const {
    return index + 1 < rows_.size() && rows_[index + 1].depth > rows_[index].depth;
  }

  // Returns the lines for these branches. Branches that weigh at least `least_weight` are open.
  std::vector<Entry> unfold(std::vector<CallTree::Branch> branches, size_t depth,
                            int64_t least_weight) const {
    std::vector<Entry> rows;
    std::vector<Entry> pending;
    while (true) {
      for (; !branches.empty(); branches.pop_back()) pending.push_back({std::move(branches.back()), depth});
      if (pending.empty()) return rows;
      const Entry& row = rows.emplace_back(std::move(pending.back()));
      pending.pop_back();
      depth = row.depth + 1;
      if (row.branch.weight >= least_weight) branches = tree_.children(row.branch);
    }
  }

  CallTree tree_;
  TreeLayout layout_;
  std::vector<Entry> rows_;
};

class TextListing : public Listing {
 public:
  explicit TextListing(std::vector<TextLine> lines) : lines_(std::move(lines)) {
    if (!lines_.empty() && lines_.front().figures.empty() && lines_.front().label.empty()) {
      lines_.erase(lines_.begin());
    }
    if (!lines_.empty() && lines_.front().emphasis == Emphasis::heading) {
      heading_ = std::move(lines_.front());
      lines_.erase(lines_.begin());
    }
  }

  TextLine heading() const override { return heading_; }
  size_t size() const override { return lines_.size(); }
  TextLine line(size_t index) const override { return lines_[index]; }
  FunctionId function_at(size_t index) const override { return lines_[index].function; }

 private:
  TextLine heading_;
  std::vector<TextLine> lines_;
};

}  // namespace

std::unique_ptr<Listing> make_table_listing(const Report& report) {
  return std::make_unique<TableListing>(report);
}

std::unique_ptr<Listing> make_tree_listing(const Report& report, bool is_inverted) {
  return std::make_unique<TreeListing>(report, is_inverted);
}

std::unique_ptr<Listing> make_text_listing(std::vector<TextLine> lines) {
  return std::make_unique<TextListing>(std::move(lines));
}

}  // namespace profgrind
