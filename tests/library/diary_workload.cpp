#include "diary_workload.hpp"

#include <chrono>
#include <fstream>
#include <thread>

#include "ocltune/device/session.hpp"

namespace ocltune::testing {
namespace {

using namespace std::chrono_literals;

std::int64_t now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

class Diary : public Workload {
 public:
  explicit Diary(const WorkloadContext& context)
      : session_(*context.session), file_(context.problem.description) {}

 private:
  void build(const Config& config) override {
    if (x_ == config.at("X").number()) return;
    x_ = config.at("X").number();
    for (int moment = 0; moment < 5; ++moment) {
      std::this_thread::sleep_for(4ms);
      const std::int64_t time = now();
      note("build", time, time);
    }
  }
  void prepare() override {}
  std::vector<Output> outputs() override { return {}; }

  Measurement run() override {
    session_.launch(session_.kernel("kernel void idle() {}", "", "idle"), {1}, {1});
    session_.finish();
    const std::int64_t begin = now();
    std::this_thread::sleep_for(15ms);
    note("run", begin, now());
    const double best = session_.info().name.starts_with("basic") ? 2 : 5;
    return {300 + 400 * (x_ - best) * (x_ - best)};
  }

  void note(const char* what, std::int64_t begin, std::int64_t end) const {
    std::ofstream(file_, std::ios::app) << what << ' ' << begin << ' ' << end << '\n';
  }

  Session& session_;
  std::string file_;
  double x_ = -1;
};

}  // namespace

WorkloadType diary_workload() {
  return {"diary", [](const WorkloadContext& context) { return std::make_unique<Diary>(context); }};
}

}  // namespace ocltune::testing
