#include <doctest/doctest.h>

#include <cmath>
#include <thread>

#include "ocltune/base/files.hpp"
#include "ocltune/device/sensors/power_window.hpp"
#include "ocltune/device/sensors/steady_clock.hpp"
#include "ocltune/space/error.hpp"
#include "support/paths.hpp"

namespace ocltune {
namespace {

using doctest::Approx;
using doctest::Contains;

std::string fake_nvml() { return testing::build_path("tests/libfake_nvml.so"); }

/// Polls a meter whose reading is a function of the time since the load began.
double watts_from(const PowerMeter& meter, const std::function<double(double)>& reading_at_ms) {
  PowerWindow window(meter);
  for (double at_ms = 0;; at_ms += meter.poll_ms) {
    if (const auto watts = window.add(at_ms, reading_at_ms(at_ms))) return *watts;
  }
}

TEST_CASE("NVML's counter gives the power of the load, wherever its updates fall") {
  const PowerMeter meter = nvml_meter("0000:3b:00", fake_nvml());
  REQUIRE(meter.counts_energy);
  // The card drew 60 W before the load, and 250 W under it.
  for (const double period_ms : {20, 100, 500}) {
    for (const double phase : {0.0, 0.37, 0.99}) {
      const auto joules = [&](double at_ms) {
        const double updated_ms = (std::floor(at_ms / period_ms + phase) - phase) * period_ms;
        return 1e6 + (updated_ms < 0 ? 60 : 250) * updated_ms / 1000;
      };
      CHECK(watts_from(meter, joules) == Approx(250).epsilon(0.01));
    }
  }
  CHECK_THROWS_WITH(watts_from(meter, [](double) { return 7; }), Contains("does not move"));
}

TEST_CASE("a short run is repeated for as long as the meter needs") {
  std::size_t runs = 0;
  const auto run = [&](std::size_t count) {
    runs += count;
    std::this_thread::sleep_for(count * std::chrono::microseconds(100));
  };
  const PowerMeter meter = nvml_meter("0000:3b:00", fake_nvml());
  // Only the unit is at stake here, as a busy machine delays the readings.
  CHECK(mean_power_w(meter, run) == Approx(250).epsilon(0.4));
  CHECK(runs > 100);
  const auto fails = [](std::size_t count) {
    if (count > 1) throw Error("the run failed");
  };
  CHECK_THROWS_WITH(mean_power_w(meter, fails), "the run failed");
}

TEST_CASE("without a counter, NVML's mean of the last second is read once it has caught up") {
  const PowerMeter meter = nvml_meter("0000:5e:00", fake_nvml());
  CHECK(meter.read() == Approx(90));
  const auto mean = [](double at_ms) { return 20 + 70 * std::min(at_ms / 1000, 1.0); };
  CHECK(watts_from(meter, mean) == Approx(90));
}

TEST_CASE("NVML says why it has no meter for a card") {
  CHECK_THROWS_WITH(nvml_meter("0000:86:00", fake_nvml()), Contains("Not Supported"));
  CHECK_THROWS_WITH(nvml_meter("0000:af:00", fake_nvml()), Contains("Insufficient Permissions"));
  CHECK_THROWS_WITH(nvml_meter("0000:01:00", fake_nvml()), Contains("Not Found"));
  CHECK_THROWS_WITH(nvml_meter("0000:3b:00", fake_nvml() + ".1"), Contains("cannot be loaded"));
}

TEST_CASE("NVML gives the cores' clock, and idling is no throttling") {
  const ClockSensor cool = nvml_clock("0000:3b:00", fake_nvml());
  CHECK(cool.mhz() == 1980);
  CHECK_FALSE(cool.is_throttled());
  CHECK(nvml_clock("0000:5e:00", fake_nvml()).is_throttled());
  CHECK_FALSE(nvml_clock("0000:86:00", fake_nvml()).mhz());
}

TEST_CASE("powercap counts each package and its memory once, across a wrap-around") {
  const TemporaryFolder sysfs;
  CHECK_THROWS_WITH(powercap_meter(PowercapPart::processors_and_memory, sysfs.path()),
                    Contains("no RAPL zone"));
  const auto set_all = [&](const char* microjoules) {
    for (const auto& [zone, name] : {std::pair("intel-rapl:0", "package-0"),
                                     {"intel-rapl:0:0", "core"},
                                     {"intel-rapl:0:1", "uncore"},
                                     {"intel-rapl:0:2", "dram"},
                                     {"intel-rapl:1", "package-1"},
                                     {"intel-rapl:2", "psys"},
                                     {"intel-rapl-mmio:0", "package-0"}}) {
      const std::string folder = std::string("class/powercap/") + zone;
      sysfs.write(folder + "/name", std::string(name) + "\n");
      sysfs.write(folder + "/max_energy_range_uj", "262143328850\n");
      sysfs.write(folder + "/energy_uj", microjoules);
    }
  };
  sysfs.write("class/powercap/intel-rapl/enabled", "1\n");
  set_all("262142328850\n");
  const PowerMeter processors = powercap_meter(PowercapPart::processors_and_memory, sysfs.path());
  const PowerMeter graphics = powercap_meter(PowercapPart::integrated_graphics, sysfs.path());
  set_all("1000000\n");
  CHECK(processors.read() == Approx(3 * 2));
  CHECK(graphics.read() == Approx(2));
  std::filesystem::remove(sysfs.path("class/powercap/intel-rapl:1/energy_uj"));
  CHECK_THROWS_WITH(processors.read(), Contains("intel-rapl:1/energy_uj"));
}

TEST_CASE("amdgpu's sensors are those of the card at the device's address") {
  const TemporaryFolder sysfs;
  const std::string older = "bus/pci/devices/0000:03:00.0/hwmon/hwmon2/";
  const std::string newer = "bus/pci/devices/0000:c1:00.0/hwmon/hwmon5/";
  for (const std::string& folder : {older, newer}) sysfs.write(folder + "name", "amdgpu\n");
  sysfs.write(older + "power1_average", "187000000\n");
  sysfs.write(older + "freq1_input", "2450000000\n");
  sysfs.write(newer + "power1_input", "612000000\n");
  const PowerMeter average = amdgpu_meter("0000:03:00", sysfs.path());
  CHECK(average.read() == Approx(187));
  CHECK(average.lag_ms > 1000);
  CHECK(amdgpu_meter("0000:c1:00", sysfs.path()).read() == Approx(612));
  CHECK(amdgpu_clock("0000:03:00", sysfs.path()).mhz().value() == Approx(2450));
  CHECK_THROWS_WITH(amdgpu_meter("0000:04:00", sysfs.path()), Contains("no sensors"));
}

/// Each run takes 20 ms of its time, and its clock is a function of the runs so far.
struct FakeGpu : Clock {
  explicit FakeGpu(const std::function<double(int)>& mhz_after)
      : mhz([this, mhz_after] { return mhz_after(runs); }),
        steady({mhz, [this] { return mhz() == 900; }}, 2000, *this) {}

  double now_ms() const override { return 20.0 * runs; }
  /// Gives the clock of the run that counts.
  double sample() {
    const auto run = [&] {
      ++runs;
      return Measurement{mhz()};
    };
    return steady.sample(run).time_ms;
  }

  int runs = 0;
  std::function<double()> mhz;
  SteadyClock steady;
};

TEST_CASE("a GPU is warmed up until its clock is steady, and then runs once for a sample") {
  for (const double top_mhz : {2000.0, 1500.0}) {
    FakeGpu gpu([&](int runs) { return std::min(250.0 * runs, top_mhz); });
    CHECK(gpu.sample() == top_mhz);
    const int warm = gpu.runs;
    CHECK(warm <= 8);
    gpu.sample();
    CHECK(gpu.runs == warm + 1);
  }
}

TEST_CASE("a throttled sample is repeated, unless the throttling lasts") {
  FakeGpu briefly([](int runs) { return runs >= 2 && runs <= 7 ? 900 : 2000; });
  CHECK(briefly.sample() == 2000);
  CHECK(briefly.sample() == 2000);
  CHECK(briefly.runs == 8);

  FakeGpu always([](int) { return 900; });
  CHECK(always.sample() == 900);
  const int waited = always.runs;
  CHECK(waited > 20);
  always.sample();
  CHECK(always.runs == waited + 1);
}

}  // namespace
}  // namespace ocltune
