#include "pgconvert/terminal/browser.h"

#include <utf8cpp/utf8/unchecked.h>

#include "base/error.h"
#include "base/text.h"
#include "pgconvert/terminal/pane.h"
#include "pgconvert/terminal/screen.h"
#include "pgconvert/writers/value_text.h"

namespace profgrind {
namespace {

constexpr char32_t control(char letter) {
  return static_cast<char32_t>(letter) & 0x1f;
}

constexpr size_t sideways_step = 16;
constexpr const char* hints = "? help  q quit  Enter callers  a source  T tree  / search  f focus  x hide";

class Browser {
 public:
  Browser(const Profile& profile, const ReportSettings& settings, const ReportHeader& header)
      : exploration_(profile, settings, header), screen_(settings.uses_color) {
    panes_.emplace_back();
    if (!header.notes.empty()) message_ = printable("? help  q quit  note: " + header.notes.front());
  }

  void run() {
    while (true) {
      draw(message_.empty() ? hints : message_);
      message_.clear();
      const char32_t key = screen_.read_key();
      if (key == 'q' || key == 'Q' || key == key_hangup) return;
      try {
        if (!move_cursor(key) && !change_view(key) && !change_choices(key)) use_line(key);
      } catch (const Error& error) {
        message_ = printable(error.what());
      }
    }
  }

 private:
  Report& report() { return exploration_.report(); }

  // Returns the pane on top of the stack, after refilling it if it is out of date.
  Pane& pane() {
    Pane& top = panes_.back();
    if (top.listing) return top;
    if (top.kind == Pane::Kind::instructions) {
      screen_.run_outside([&] { top.fill(exploration_); });  // exits if a binary changes meanwhile
    } else {
      top.fill(exploration_);
    }
    return top;
  }

  void invalidate_panes() {
    for (Pane& each : panes_) each.invalidate();
  }

  void draw(const std::string& bottom_line) {
    if (std::exchange(report().settings.terminal_width, screen_.columns()) != screen_.columns()) {
      // The panes are refilled to fit the screen, except for trees. A tree fits each line as it is drawn, and
      // would forget which branches are open.
      for (Pane& each : panes_) {
        if (!each.is_tree()) each.invalidate();
      }
    }
    Pane& shown = pane();
    std::vector<std::string> header = describe_profile(report());
    header.resize(header.size() - report().header.notes.size());
    screen_.clear_rows();
    size_t row = 0;
    for (; row < header.size(); ++row) screen_.draw(row, {.label = header[row]}, row == 0);
    screen_.draw(row++, shown.listing->heading());

    page_size_ = std::max(screen_.rows(), row + 2) - row - 1;
    const size_t size = shown.listing->size();
    shown.cursor = std::min(shown.cursor, std::max<size_t>(size, 1) - 1);
    // After a jump, the cursor goes to the middle of the screen.
    if (shown.cursor + 1 < shown.top || shown.cursor > shown.top + page_size_) {
      shown.top = shown.cursor - std::min(shown.cursor, page_size_ / 2);
    }
    shown.top = std::clamp(std::min(shown.top, size - std::min(size, page_size_)),
                           shown.cursor - std::min(shown.cursor, page_size_ - 1), shown.cursor);
    for (size_t index = shown.top; index < std::min(size, shown.top + page_size_); ++index) {
      TextLine line = shown.listing->line(index);
      line.label.erase(0, shown.left);
      screen_.draw(row++, line, index == shown.cursor);
    }
    screen_.draw(screen_.rows() - 1, {.label = bottom_line}, true);
  }

  void scroll(size_t lines, bool is_forward) {
    for (size_t* position : {&pane().cursor, &pane().top}) {
      *position = is_forward ? *position + lines : *position - std::min(*position, lines);
    }
  }

  // This function and the next two return false if they do not handle the key.
  bool move_cursor(char32_t key) {
    size_t& cursor = pane().cursor;
    if (key == key_down || key == 'j' || key == control('n')) {
      ++cursor;
    } else if (key == key_up || key == 'k' || key == control('p')) {
      cursor -= std::min<size_t>(cursor, 1);
    } else if (key == key_page_down || key == ' ' || key == control('f')) {
      scroll(page_size_, true);
    } else if (key == key_page_up || key == 'b' || key == control('b')) {
      scroll(page_size_, false);
    } else if (key == control('d') || key == control('u')) {
      scroll(page_size_ / 2, key == control('d'));
    } else if (key == key_home || key == 'g' || key == '<') {
      cursor = 0;
    } else if (key == key_end || key == 'G' || key == '>') {
      cursor = pane().listing->size();
    } else if (key == '[' || key == ']') {
      size_t& left = pane().left;
      left = key == ']' ? left + sideways_step : left - std::min(left, sideways_step);
    } else if (key == '/' || key == 'n' || key == 'N') {
      search(key);
    } else {
      return false;
    }
    return true;
  }

  bool change_view(char32_t key) {
    using enum Pane::Kind;
    if (key == 'c' || key == 'a' || key == 'd') {
      if (key == 'd' && !report().settings.instructions) throw Error("instructions need -d source");
      open(key == 'c' ? callers : key == 'a' ? source : instructions, selected_function());
    } else if (key == 'T' || key == 'i') {
      if (pane().kind == inverted_tree) key = 'T';
      if (pane().is_tree()) panes_.pop_back();
      open(key == 'T' ? tree : inverted_tree);
    } else if (key == 't' || key == 'v') {
      open(key == 't' ? threads : values);
    } else if (key == '?' || key == 'h' || key == key_help) {
      open(help);
    } else if (key == 'F') {
      panes_.resize(1);
    } else if (key == 's') {
      report().settings.sorts_by_inclusive ^= true;
      panes_.clear();
      panes_.emplace_back();
      message_ = report().settings.sorts_by_inclusive ? "sorted by inclusive cost" : "sorted by self cost";
    } else {
      return false;
    }
    return true;
  }

  bool change_choices(char32_t key) {
    Choices choices = exploration_.choices();
    if (key == 'f' || key == 'x') {
      using enum Choices::Filter::Kind;
      choices.filters.push_back({key == 'f' ? focus : hide, selected_function()});
    } else if (key == '\t') {
      choices.value = (choices.value + 1) % report().profile.value_types.size();
    } else if (key == 'u') {
      invalidate_panes();
      if (!exploration_.undo()) message_ = "nothing to undo";
      return true;
    } else {
      return false;
    }
    choose(std::move(choices));
    return true;
  }

  // The keys whose meaning depends on the view.
  void use_line(char32_t key) {
    Pane& shown = pane();
    const bool has_line = shown.cursor < shown.listing->size();
    const auto fold = [&](Listing::Fold how) { return has_line && shown.listing->fold(shown.cursor, how); };
    if (key == key_left && has_line && shown.is_tree()) {
      if (fold(Listing::Fold::close)) return;
      if (const std::optional<size_t> parent = shown.listing->parent_of(shown.cursor)) {
        shown.cursor = *parent;
        return;
      }
    }
    if (key == key_left || key == key_escape || key == key_backspace) {
      if (panes_.size() > 1) panes_.pop_back();
    } else if (key == '+' || key == 'e' || key == 'E') {
      fold(key == 'E' ? Listing::Fold::open_deeply : Listing::Fold::toggle);
    } else if (has_line && (key == key_enter || key == key_right)) {
      if (shown.kind == Pane::Kind::threads || shown.kind == Pane::Kind::values) return choose_from_list();
      if (fold(key == key_enter ? Listing::Fold::toggle : Listing::Fold::open)) return;
      if (shown.is_tree() && key == key_right) {
        ++shown.cursor;
      } else if (const FunctionId function = shown.listing->function_at(shown.cursor);
                 function != no_id<FunctionId>) {
        open(Pane::Kind::callers, function);
      }
    }
  }

  FunctionId selected_function() {
    const FunctionId function = pane().selected();
    if (function == no_id<FunctionId>) throw Error("move to a function first");
    return function;
  }

  void open(Pane::Kind kind, FunctionId function = no_id<FunctionId>) {
    if (panes_.back().kind != kind || panes_.back().function != function) panes_.push_back({kind, function});
  }

  void choose(Choices choices) {
    invalidate_panes();
    exploration_.choose(std::move(choices));
  }

  void choose_from_list() {
    Choices choices = exploration_.choices();
    const size_t index = pane().cursor;
    if (pane().kind == Pane::Kind::values) {
      choices.value = index;
    } else {
      choices.thread =
          index == 0 ? std::nullopt : std::optional(exploration_.thread_costs()[index - 1].first);
    }
    panes_.pop_back();
    choose(std::move(choices));
  }

  // Returns nothing if the user cancels.
  std::optional<std::string> ask_for_text() {
    std::u32string typed;
    while (true) {
      std::string text;
      utf8::unchecked::utf32to8(typed.begin(), typed.end(), std::back_inserter(text));
      draw("/" + text);
      const char32_t key = screen_.read_key();
      if (key == key_enter) return text;
      if (key == key_escape || key == key_hangup || (key == key_backspace && typed.empty())) {
        return std::nullopt;
      }
      if (key == key_backspace) typed.pop_back();
      if (key >= ' ' && key < key_up) typed += key;
    }
  }

  void search(char32_t key) {
    if (key == '/') {
      const std::optional<std::string> text = ask_for_text();
      if (!text) return;
      if (!text->empty()) searched_ = *text;
    }
    if (searched_.empty()) throw Error("search with / first");
    if (!pane().search(searched_, report().names, key != 'N', key == '/')) {
      throw Error("not found{}: {}", pane().is_tree() ? " in the open branches" : "", searched_);
    }
  }

  Exploration exploration_;
  Screen screen_;
  std::vector<Pane> panes_;  // a stack: the table is first, and the visible pane is last
  size_t page_size_ = 1;
  std::string searched_;
  std::string message_;
};

}  // namespace

void browse(const Profile& profile, const ReportSettings& settings, const ReportHeader& header) {
  Browser(profile, settings, header).run();
}

}  // namespace profgrind
