#include "pgconvert/terminal/screen.h"

#include <termios.h>
#include <unistd.h>
#include <utf8cpp/utf8/unchecked.h>

#include <array>
#include <clocale>
#include <csignal>
#include <cwchar>

#include "base/error.h"
#include "base/utf8.h"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>

namespace profgrind {
namespace {

constexpr std::array fatal_signals{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM,
                                   SIGXCPU, SIGPIPE, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL};

// A signal handler can reach only global state, and must not call ncurses. So what undoes ncurses' changes is
// worked out in advance.
struct Restoration {
  termios modes{};
  std::string sequence;
  std::array<struct sigaction, NSIG> previous_actions{};
} restoration;

void restore_and_resignal(int number) {
  std::ignore = write(STDOUT_FILENO, restoration.sequence.data(), restoration.sequence.size());
  tcsetattr(STDOUT_FILENO, TCSANOW, &restoration.modes);
  sigaction(number, &restoration.previous_actions[static_cast<size_t>(number)], nullptr);
  raise(number);
}

void catch_fatal_signals() {
  struct sigaction action {};
  action.sa_handler = restore_and_resignal;
  for (const int number : fatal_signals) {
    struct sigaction& previous = restoration.previous_actions[static_cast<size_t>(number)];
    sigaction(number, nullptr, &previous);
    if (previous.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
}

void release_fatal_signals() {
  for (const int number : fatal_signals) {
    sigaction(number, &restoration.previous_actions[static_cast<size_t>(number)], nullptr);
  }
}

// Resets the attributes, the cursor, the keypad and the screen. A capability may ask for a delay, as in $<2>.
std::string leaving_sequence() {
  std::string sequence;
  for (const char* name : {"sgr0", "cnorm", "rmkx", "rmcup"}) {
    const char* capability = tigetstr(name);
    const std::string_view text = capability == nullptr ? "" : capability;
    sequence += text.substr(0, text.find("$<"));
  }
  return sequence;
}

attr_t attributes_of(Emphasis emphasis, bool uses_color) {
  if (emphasis == Emphasis::heading) return A_BOLD;
  if (emphasis == Emphasis::none || !uses_color) return A_NORMAL;
  return emphasis == Emphasis::faint ? A_DIM : static_cast<attr_t>(COLOR_PAIR(static_cast<int>(emphasis)));
}

// Writes as much as fits in `room` columns, and returns the room that is left.
size_t add_text(std::string_view bytes, size_t room) {
  constexpr size_t longest_character = 4;
  const std::string text = valid_utf8(bytes.substr(0, longest_character * (room + 1)));
  std::wstring shown;
  for (auto at = text.begin(); at != text.end();) {
    const auto character = static_cast<wchar_t>(utf8::unchecked::next(at));
    const int width = character == 0 ? -1 : wcwidth(character);
    const size_t columns = width < 0 ? 1 : static_cast<size_t>(width);
    if (columns > room) break;
    shown += width >= 0 ? character : character == L'\t' ? L' ' : L'?';
    room -= columns;
  }
  addwstr(shown.c_str());
  return room;
}

char32_t special_key(wint_t code) {
  constexpr std::array<std::pair<wint_t, Key>, 12> keys{{{KEY_UP, key_up},
                                                         {KEY_DOWN, key_down},
                                                         {KEY_LEFT, key_left},
                                                         {KEY_RIGHT, key_right},
                                                         {KEY_PPAGE, key_page_up},
                                                         {KEY_NPAGE, key_page_down},
                                                         {KEY_HOME, key_home},
                                                         {KEY_END, key_end},
                                                         {KEY_ENTER, key_enter},
                                                         {KEY_BACKSPACE, key_backspace},
                                                         {KEY_F(1), key_help},
                                                         {KEY_RESIZE, key_resize}}};
  const auto found = std::ranges::find(keys, code, &std::pair<wint_t, Key>::first);
  return found == keys.end() ? key_other : found->second;
}

}  // namespace

Screen::Screen(bool uses_color) : keyboard_(std::fopen("/dev/tty", "re")) {
  if (!keyboard_) throw Error("--interactive cannot open /dev/tty: {}", system_message());
  std::setlocale(LC_CTYPE, "");
  tcgetattr(STDOUT_FILENO, &restoration.modes);
  // This comes first, since ncurses installs its own handlers only for signals that have none.
  catch_fatal_signals();
  screen_ = newterm(nullptr, stdout, keyboard_.get());
  if (screen_ == nullptr || tigetstr("cup") == nullptr) {
    if (screen_ != nullptr) endwin();
    release_fatal_signals();
    throw Error("--interactive cannot use this kind of terminal; set TERM to a common one, such as xterm");
  }
  restoration.sequence = leaving_sequence();
  cbreak();
  noecho();
  keypad(stdscr, true);
  curs_set(0);
  constexpr int escape_delay = 25;  // milliseconds
  set_escdelay(escape_delay);
  uses_color_ = uses_color && has_colors() && start_color() == OK && use_default_colors() == OK;
  if (uses_color_) {
    init_pair(static_cast<short>(Emphasis::hot), COLOR_RED, -1);
    init_pair(static_cast<short>(Emphasis::warm), COLOR_YELLOW, -1);
    init_pair(static_cast<short>(Emphasis::better), COLOR_GREEN, -1);
  }
}

Screen::~Screen() {
  endwin();
  release_fatal_signals();
  delscreen(screen_);
}

size_t Screen::rows() const {
  return static_cast<size_t>(getmaxy(stdscr));
}

size_t Screen::columns() const {
  return static_cast<size_t>(getmaxx(stdscr));
}

void Screen::clear_rows() {
  erase();
}

void Screen::draw(size_t row, const TextLine& line, bool is_highlighted) {
  if (move(static_cast<int>(row), 0) == ERR) return;
  const attr_t attributes = is_highlighted ? A_REVERSE : attributes_of(line.emphasis, uses_color_);
  attrset(static_cast<int>(attributes));
  size_t room = add_text(line.figures, columns());
  if (!is_highlighted && !line.is_emphasized_whole()) attrset(A_NORMAL);
  room = add_text(line.label, room);
  if (is_highlighted) add_text(std::string(room, ' '), room);
}

char32_t Screen::read_key() {
  wint_t code = 0;
  errno = 0;
  const int kind = get_wch(&code);
  if (kind == ERR) {
    termios modes{};
    return errno == EIO || tcgetattr(fileno(keyboard_.get()), &modes) != 0 ? key_hangup : key_other;
  }
  if (kind == KEY_CODE_YES) return special_key(code);
  if (code == '\n' || code == '\r') return key_enter;
  if (code == '\b' || code == '\x7f') return key_backspace;
  if (code == '\x1b') return key_escape;
  return static_cast<char32_t>(code);
}

void Screen::run_outside(const std::function<void()>& work) {
  endwin();  // the next read_key() returns to full-screen mode
  work();
}

}  // namespace profgrind
