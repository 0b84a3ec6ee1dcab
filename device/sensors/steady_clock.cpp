#include "ocltune/device/sensors/steady_clock.hpp"

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

namespace ocltune {
namespace {

/// A reading can cost more than a short run, and a clock does not change this fast.
constexpr double trusted_ms = 10;
constexpr double steady_after_ms = 40;
/// A card that stays throttled for longer will be so in the application too.
constexpr double longest_wait_ms = 500;
constexpr std::chrono::milliseconds cooling_pause(20);

bool is_near(double mhz, double other_mhz) { return std::abs(mhz - other_mhz) <= 0.03 * other_mhz; }

}  // namespace

SteadyClock::SteadyClock(ClockSensor sensor, double top_mhz, const Clock& time)
    : sensor_(std::move(sensor)), time_(time), top_mhz_(top_mhz), steady_mhz_(top_mhz) {}

Measurement SteadyClock::sample(const std::function<Measurement()>& run) {
  const Stopwatch waited(time_);
  Stopwatch unchanged(time_);
  double last_mhz = 0;
  for (bool is_first = true;; is_first = false) {
    Measurement measurement = run();
    if (since_steady_ && since_steady_->elapsed_ms() < trusted_ms) return measurement;
    const std::optional<double> mhz = sensor_.mhz();
    bool is_steady = !mhz || is_near(*mhz, top_mhz_) || is_near(*mhz, steady_mhz_);
    if (!is_steady) {
      const bool is_throttled = *mhz < steady_mhz_ && sensor_.is_throttled();
      if (is_throttled || !is_near(*mhz, last_mhz)) {
        last_mhz = *mhz;
        unchanged = Stopwatch(time_);
      }
      // A long run is its own warm-up, but a throttled one is repeated at least once.
      const bool is_late = waited.elapsed_ms() > longest_wait_ms && !(is_first && is_throttled);
      is_steady = is_late || unchanged.elapsed_ms() >= steady_after_ms;
      if (is_steady) {
        steady_mhz_ = *mhz;
        top_mhz_ = std::max(top_mhz_, *mhz);
      } else if (is_throttled) {
        std::this_thread::sleep_for(cooling_pause);
      }
    }
    if (!is_steady) continue;
    since_steady_.emplace(time_);
    return measurement;
  }
}

}  // namespace ocltune
