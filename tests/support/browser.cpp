#include "tests/support/browser.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/error.h"
#include "base/output.h"

namespace profgrind::testing {
namespace {

using nlohmann::json;

}  // namespace

Browser::Browser(const std::string& directory) {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  socket_ = FileDescriptor(ends[0]);
  const FileDescriptor other(fcntl(FileDescriptor(ends[1]).get(), F_DUPFD_CLOEXEC, 10));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {0, 1, 2}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  for (const int stream : {3, 4}) posix_spawn_file_actions_adddup2(&actions, other.get(), stream);
  std::vector<std::string> words{"chromium",
                                 "--headless",
                                 "--no-sandbox",
                                 "--disable-gpu",
                                 "--disable-dev-shm-usage",
                                 "--disable-background-networking",
                                 "--host-resolver-rules=MAP * ~NOTFOUND",
                                 "--remote-debugging-pipe",
                                 "--user-data-dir=" + directory};
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  const int error = posix_spawnp(&pid_, pointers.front(), &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error("chromium: {}", system_message(error));

  const json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
  session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
  for (const std::string domain : {"Page", "Runtime", "Log", "Network"}) call(domain + ".enable");
  call("Emulation.setDeviceMetricsOverride",
       {{"width", 1400}, {"height", 900}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

Browser::~Browser() {
  kill(pid_, SIGTERM);
  waitpid(pid_, nullptr, 0);
}

json Browser::receive() {
  constexpr int patience = 120'000;
  while (received_.find('\0') == std::string::npos) {
    pollfd readable{socket_.get(), POLLIN, 0};
    std::array<char, 1 << 16> block;
    const ssize_t count =
        poll(&readable, 1, patience) > 0 ? read(socket_.get(), block.data(), block.size()) : 0;
    if (count <= 0) throw Error("the browser does not answer");
    received_.append(block.data(), static_cast<size_t>(count));
  }
  json message = json::parse(received_.c_str());
  received_.erase(0, received_.find('\0') + 1);
  const std::string method = message.value("method", "");
  const bool is_request = method == "Network.requestWillBeSent" && message["params"]["type"] != "Document" &&
                          message["params"]["request"]["url"] != "data:,";
  if (is_request || method == "Runtime.exceptionThrown" || method == "Runtime.consoleAPICalled" ||
      method == "Page.javascriptDialogOpening" ||
      (method == "Log.entryAdded" && message["params"]["entry"]["level"] != "verbose")) {
    incidents.push_back(message.dump());
  }
  return message;
}

json Browser::call(const std::string& method, const json& parameters) {
  json request{{"id", ++call_count_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) request["sessionId"] = session_;
  write_all(socket_.get(), request.dump() + '\0', "the browser");
  for (;;) {
    json message = receive();
    if (message.value("id", 0) != call_count_) continue;
    if (message.contains("error")) throw Error("{}: {}", method, message["error"].dump());
    return message["result"];
  }
}

void Browser::open(const std::string& path, const std::string& fragment) {
  for (const std::string& url : {std::string("about:blank"), "file://" + path + fragment}) {
    call("Page.navigate", {{"url", url}});
  }
  while (evaluate("document.querySelector('#figures dd') === null") && incidents.empty()) usleep(5000);
}

json Browser::evaluate(const std::string& expression) {
  json result =
      call("Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}, {"awaitPromise", true}});
  if (result.contains("exceptionDetails")) throw Error("{}: {}", expression, result["result"].dump());
  return result["result"]["value"];
}

std::string Browser::text(const std::string& selector) {
  return evaluate(fmt::format("document.querySelector({}).textContent", json(selector).dump()));
}

json Browser::point_in(const std::string& selector, double across) {
  return evaluate(
      fmt::format("(box => [box.x + box.width * {}, box.y + box.height / 2])"
                  "(document.querySelector({}).getBoundingClientRect())",
                  across, json(selector).dump()));
}

void Browser::mouse(const char* type, const json& point) {
  call("Input.dispatchMouseEvent",
       {{"type", type}, {"x", point[0]}, {"y", point[1]}, {"button", "left"}, {"clickCount", 1}});
}

void Browser::click_at(const json& point) {
  for (const char* type : {"mouseMoved", "mousePressed", "mouseReleased"}) mouse(type, point);
}

void Browser::click(const std::string& selector) {
  click_at(point_in(selector, 0.5));
}

void Browser::drag(const std::string& selector, double from, double to, const std::function<void()>& midway) {
  const json end = point_in(selector, to);
  mouse("mousePressed", point_in(selector, from));
  mouse("mouseMoved", end);
  midway();
  mouse("mouseReleased", end);
}

void Browser::go_back() {
  evaluate("new Promise(done => (addEventListener('popstate', () => done()), history.back()))");
}

void Browser::click_box(double across, int row) {
  click_at(
      evaluate(fmt::format("(frame => [{} * frame.clientWidth, frame.offsetTop - frame.scrollTop + MARGIN + "
                           "{}.5 * ROW_HEIGHT])(byId('flame'))",
                           across, row)));
}

void Browser::press(const std::string& key) {
  const std::map<std::string, int> codes{{"Tab", 9},        {"Enter", 13},   {"Escape", 27},
                                         {"ArrowLeft", 37}, {"ArrowUp", 38}, {"ArrowRight", 39},
                                         {"ArrowDown", 40}};
  json event{
      {"type", "keyDown"}, {"key", key}, {"windowsVirtualKeyCode", codes.contains(key) ? codes.at(key) : 0}};
  if (key.size() == 1 || key == "Enter") event["text"] = key == "Enter" ? "\r" : key;
  call("Input.dispatchKeyEvent", event);
  event["type"] = "keyUp";
  call("Input.dispatchKeyEvent", event);
}

void Browser::type(const std::string& text) {
  call("Input.insertText", {{"text", text}});
}

}  // namespace profgrind::testing
