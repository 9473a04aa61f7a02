// Headless Chromium, driven through its DevTools pipe with real mouse and key events.
#pragma once

#include <sys/types.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/file.h"

namespace profgrind::testing {

class Browser {
 public:
  // `directory` takes the browser's own files.
  explicit Browser(const std::string& directory);
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  // Returns when the page shows its profile.
  void open(const std::string& path, const std::string& fragment = "");
  // Waits for a promise.
  nlohmann::json evaluate(const std::string& expression);
  // The text of the first match of a selector.
  std::string text(const std::string& selector);
  void click(const std::string& selector);
  // In the flame graph; `across` goes from 0 to 1.
  void click_box(double across, int row);
  // From left to right across an element. `midway` is called just before the button is released.
  void drag(
      const std::string& selector, double from, double to, const std::function<void()>& midway = [] {});
  // Returns when the page has gone back in its history.
  void go_back();
  void press(const std::string& key);
  void type(const std::string& text);
  nlohmann::json call(const std::string& method, const nlohmann::json& parameters = nlohmann::json::object());

  // Errors, warnings, dialogs and requests for anything but the page itself.
  std::vector<std::string> incidents;

 private:
  nlohmann::json receive();
  nlohmann::json point_in(const std::string& selector, double across);
  void mouse(const char* type, const nlohmann::json& point);
  void click_at(const nlohmann::json& point);

  pid_t pid_ = 0;
  FileDescriptor socket_;
  std::string received_;
  std::string session_;
  int call_count_ = 0;
};

}  // namespace profgrind::testing
