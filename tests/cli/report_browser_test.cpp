#include <algorithm>

#include "cli/report_page.hpp"
#include "ocltune/base/child.hpp"
#include "support/paths.hpp"

using namespace ocltune;
using namespace ocltune::testing;
using nlohmann::json;

namespace {

/// One tab of headless Chromium, driven by the DevTools protocol.
class Browser {
 public:
  explicit Browser(const std::string& profile)
      : chromium_(
            {.arguments = {source_path("scripts/chromium.sh"), profile, "--remote-debugging-pipe"},
             .own_group = true}) {
    json target = call("Target.createTarget", {{"url", "about:blank"}});
    target["flatten"] = true;
    session_ = call("Target.attachToTarget", target);
    for (const std::string domain : {"Page", "Network", "Runtime", "Log"}) call(domain + ".enable");
  }

  json call(const std::string& method, const json& parameters = json::object()) {
    json request = {{"id", 1}, {"method", method}, {"params", parameters}};
    request.update(session_);
    chromium_.send(request.dump() + '\0');
    json reply;
    while (!(reply = receive()).contains("id")) continue;
    INFO(reply.dump());
    REQUIRE(reply.contains("result"));
    return reply["result"];
  }

  void load(const std::string& file) {
    call("Page.navigate", {{"url", "file://" + file}});
    while (count("Page.loadEventFired") == 0) receive();
  }

  json evaluate(const std::string& script) {
    json reply = call("Runtime.evaluate", {{"expression", script}, {"returnByValue", true}});
    INFO(reply.dump());
    REQUIRE(!reply.contains("exceptionDetails"));
    return reply["result"]["value"];
  }

  std::ptrdiff_t count(const std::string& event) const {
    return std::ranges::count(events_, event);
  }

 private:
  json receive() {
    std::string& unread = chromium_.output();
    while (unread.find('\0') == std::string::npos) {
      std::vector<pollfd> watched;
      chromium_.watch(watched);
      const bool answers =
          poll(watched.data(), watched.size(), 120'000) > 0 && chromium_.exchange();
      REQUIRE_MESSAGE(answers, chromium_.errors());
    }
    const std::size_t end = unread.find('\0');
    json message = json::parse(unread.substr(0, end));
    unread.erase(0, end + 1);
    if (message.contains("method")) events_.push_back(message["method"]);
    return message;
  }

  Child chromium_;
  json session_ = json::object();
  std::vector<std::string> events_;
};

constexpr const char* helpers = R"(
  var all = (selector) => [...document.querySelectorAll(selector)];
  var column = (index) => all("tbody tr").map((row) => row.cells[index].textContent);
  var sortBy = (name) => all("th button").find((one) => one.textContent === name).click();
  var collisions = () => all("svg[role=img]").flatMap((chart) => {
    const labels = [...chart.querySelectorAll("text")];
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return labels.filter((one, index) => labels.slice(0, index).some((other) =>
      meet(one.getBoundingClientRect(), other.getBoundingClientRect()))).map((one) => one.textContent);
  });)";

}  // namespace

TEST_CASE("in Chromium, a report loads nothing, sorts, and fits a narrow window") {
  const Workspace folder;
  const ReportPage page(folder, {folder.write("large.csv", large_recording())});
  Browser browser(folder.path("profile"));
  browser.load(folder.path("page.html"));
  browser.evaluate(helpers);

  CHECK(browser.evaluate("document.title") == "large.csv · ocltune");
  CHECK(browser.evaluate("[all('img').length, all('script').length]") == json({0, 2}));
  CHECK(browser.evaluate("all('th')[5].textContent") == markup_name);

  CHECK(browser.evaluate("column(2)[0]") == "2.000");
  CHECK(browser.evaluate("sortBy('time (ms)'); column(2)[0]") == "30.52");
  CHECK(browser.evaluate("sortBy('TILE'); sortBy('TILE'); column(6)[0]") == "19");
  CHECK(browser.evaluate("sortBy('trial'); all('#next')[0].click(); column(0)[0]") == "21");
  CHECK(browser.evaluate("all('a[data-status]')[0].click(); all('output')[0].value") ==
        "1–20 of 50");
  CHECK(browser.evaluate("all('td')[0].click(); all('#chosen code')[0].textContent") ==
        page.lines("failures").at(0));

  browser.evaluate("all('details').forEach((one) => one.open = true)");
  for (const int width : {360, 390, 920, 1400}) {
    CAPTURE(width);
    browser.call("Emulation.setDeviceMetricsOverride",
                 {{"width", width}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", false}});
    CHECK(browser.evaluate("document.documentElement.scrollWidth") <= width);
    CHECK(browser.evaluate("collisions()") == json::array());
  }

  const char* background = "getComputedStyle(document.body).backgroundColor";
  const json light = browser.evaluate(background);
  browser.call("Emulation.setEmulatedMedia",
               json::parse(R"({"features": [{"name": "prefers-color-scheme", "value": "dark"}]})"));
  CHECK(browser.evaluate(background) != light);

  // The one request is for the page itself.
  CHECK(browser.count("Network.requestWillBeSent") == 1);
  CHECK(browser.count("Runtime.exceptionThrown") == 0);
  CHECK(browser.count("Log.entryAdded") == 0);
}
