#include "ocltune/device/sensors/power_window.hpp"

#include <chrono>
#include <future>
#include <thread>
#include <utility>

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t fewest_readings = 4;
constexpr double longest_wait_ms = 6000;
/// The device idles between two batches, so they should be long. Nothing can end one, though.
constexpr double batch_ms = 10;

}  // namespace

std::optional<double> PowerWindow::add(double at_ms, double reading) {
  if (at_ms > longest_wait_ms && (count_ < fewest_readings || sum_ == 0)) {
    throw Error("energy cannot be measured, as " + meter_.name + " does not move");
  }
  const std::optional<Reading> previous = std::exchange(previous_, Reading{at_ms, reading});
  if (at_ms < meter_.lag_ms) return std::nullopt;
  if (meter_.counts_energy) {
    // A counter moves in steps. Only the moment of a step tells the time that its value belongs to.
    if (!previous || reading == previous->value) return std::nullopt;
    if (reading < previous->value) count_ = 0;  // The driver has reset it.
  }
  if (count_++ == 0) first_ = {at_ms, reading};
  sum_ = meter_.counts_energy ? reading - first_.value : sum_ + reading;
  const double window_ms = at_ms - first_.at_ms;
  if (count_ < fewest_readings || window_ms < meter_.window_ms || sum_ == 0) return std::nullopt;
  return sum_ / (meter_.counts_energy ? window_ms / 1000 : static_cast<double>(count_));
}

double mean_power_w(const PowerMeter& meter, const std::function<void(std::size_t)>& run) {
  // The first run may have to wait for its turn, or to compile.
  run(1);
  std::packaged_task<double(const std::stop_token&)> sample([&](const std::stop_token& stop) {
    PowerWindow window(meter);
    const Stopwatch stopwatch;
    while (!stop.stop_requested()) {
      const double reading = meter.read();
      if (const auto watts = window.add(stopwatch.elapsed_ms(), reading)) return *watts;
      std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(meter.poll_ms));
    }
    return 0.0;
  });
  std::future<double> watts = sample.get_future();
  const std::jthread sampler(std::move(sample));
  for (std::size_t count = 1;
       watts.wait_for(std::chrono::seconds(0)) != std::future_status::ready;) {
    const Stopwatch stopwatch;
    run(count);
    if (stopwatch.elapsed_ms() < batch_ms) count *= 2;
  }
  return watts.get();
}

}  // namespace ocltune
