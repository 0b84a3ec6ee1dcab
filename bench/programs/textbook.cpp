// Plain OpenCL programs around the kernels in textbook/. Each launches its kernels once to warm up,
// then REPEATS more times. It prints the milliseconds that those took, and a hash of its buffers.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace {

class Host {
 public:
  explicit Host(std::string folder) : folder_(std::move(folder)) {}

  template <typename Element>
  cl::Buffer buffer(std::vector<Element> content) {
    return buffers_.emplace_back(context_, CL_MEM_COPY_HOST_PTR, content.size() * sizeof(Element),
                                 content.data());
  }

  /// Random numbers from 0 up to `limit`.
  template <typename Element = float>
  cl::Buffer random(int count, double limit = 1) {
    std::vector<Element> content(count);
    for (Element& element : content) element = static_cast<Element>(limit * 0x1p-32 * random_());
    return buffer(std::move(content));
  }

  template <typename... Arguments>
  void add(const std::string& file, const char* name, const cl::NDRange& global,
           const cl::NDRange& local, const Arguments&... arguments) {
    if (!programs_.contains(file)) {
      const std::ifstream source(folder_ + "/" + file + ".cl");
      programs_[file] = cl::Program(context_, (std::ostringstream() << source.rdbuf()).str(), true);
    }
    cl::Kernel kernel(programs_[file], name);
    cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
    launches_.push_back({kernel, global, local});
  }

  void run(int repeats) {
    for (int pass = 0; pass < repeats; ++pass) {
      for (const Launch& launch : launches_) {
        queue_.enqueueNDRangeKernel(launch.kernel, cl::NullRange, launch.global, launch.local);
      }
    }
    queue_.finish();
  }

  std::size_t hash() {
    std::string all;
    for (const cl::Buffer& one : buffers_) {
      std::string bytes(one.getInfo<CL_MEM_SIZE>(), '\0');
      queue_.enqueueReadBuffer(one, CL_TRUE, 0, bytes.size(), bytes.data());
      all += bytes;
    }
    return std::hash<std::string>()(all);
  }

 private:
  struct Launch {
    cl::Kernel kernel;
    cl::NDRange global;
    cl::NDRange local;
  };

  std::string folder_;
  cl::Context context_ = cl::Context::getDefault();
  cl::CommandQueue queue_{context_};
  std::mt19937 random_;
  std::map<std::string, cl::Program> programs_;
  std::vector<cl::Buffer> buffers_;
  std::vector<Launch> launches_;
};

using Programs = std::map<std::string, std::function<void(Host&)>>;

Programs linear_algebra() {
  constexpr const char* file = "linear_algebra";
  constexpr int n = 512;
  constexpr int large = 2048;
  const auto sparse_product = [=](Host& host) {
    constexpr int rows = 1 << 17;
    std::vector<int> starts = {0};
    for (int row = 0; row < rows; ++row) starts.push_back(starts.back() + 4 + row * 7 % 25);
    host.add(file, "sparse_product", {rows}, {128}, host.buffer(starts),
             host.random<int>(starts.back(), rows), host.random(starts.back()), host.random(rows),
             host.random(rows), rows);
  };
  const auto normal_equations = [=](Host& host) {
    const cl::Buffer matrix = host.random(large * large);
    const cl::Buffer between = host.random(large);
    host.add(file, "times_vector", {large}, {256}, matrix, host.random(large), between, large);
    host.add(file, "transposed_times_vector", {large}, {256}, matrix, between, host.random(large),
             large);
  };
  return {
      {"product",
       [=](Host& host) {
         host.add(file, "product", {n, n}, {32, 8}, host.random(n * n), host.random(n * n),
                  host.random(n * n), 1.5F, 0.5F, n);
       }},
      {"tiled_product",
       [=](Host& host) {
         host.add(file, "tiled_product", {n, n}, {16, 16}, host.random(n * n), host.random(n * n),
                  host.random(n * n), n);
       }},
      {"rank_update",
       [=](Host& host) {
         host.add(file, "rank_update", {n, n}, {32, 8}, host.random(n * n), host.random(n * n),
                  1.5F, n);
       }},
      {"normal_equations", normal_equations},
      {"sparse_product", sparse_product},
      {"covariance",
       [=](Host& host) {
         host.add(file, "covariance", {n}, {64}, host.random(n * n), host.random(n * n), n);
       }},
  };
}

Programs grids() {
  constexpr const char* file = "grids";
  constexpr int n = 1024;
  constexpr int items = n * n;
  constexpr int side = 128;
  const auto jacobi = [=](Host& host) {
    const cl::Buffer one = host.random(items);
    const cl::Buffer other = host.random(items);
    host.add(file, "jacobi", {n, n}, {16, 16}, one, other, n);
    host.add(file, "jacobi", {n, n}, {16, 16}, other, one, n);
  };
  return {
      {"jacobi", jacobi},
      {"filter",
       [=](Host& host) {
         host.add(file, "filter", {n, n}, {16, 16}, host.random(items), host.random(81),
                  host.random(items), n, 4);
       }},
      {"box_blur",
       [=](Host& host) {
         host.add(file, "box_blur", {items}, {64}, host.random<cl_uchar>(items, 256),
                  host.random<cl_uchar>(items, 256), n, 2);
       }},
      {"heat_3d",
       [=](Host& host) {
         host.add(file, "heat_3d", {side, side, side}, {16, 4, 4}, host.random(side * side * side),
                  host.random(side * side * side), side);
       }},
      {"bilateral",
       [=](Host& host) {
         host.add(file, "bilateral", {n / 2, n / 2}, {16, 16}, host.random(items / 4),
                  host.random(items / 4), n / 2, 2);
       }},
  };
}

Programs points() {
  constexpr const char* file = "points";
  constexpr int bodies = 4096;
  constexpr int count = 1 << 17;
  constexpr int n = 512;
  return {
      {"forces",
       [=](Host& host) {
         host.add(file, "forces", {bodies}, {64}, host.random(4 * bodies), host.random(4 * bodies),
                  bodies);
       }},
      {"nearest_centre",
       [=](Host& host) {
         host.add(file, "nearest_centre", {count}, {64}, host.random(16 * count),
                  host.random(16 * 32), host.random<int>(count), count, 32, 16);
       }},
      {"mandelbrot",
       [=](Host& host) {
         host.add(file, "mandelbrot", {n, n}, {16, 16}, host.random<int>(n * n), n, 256);
       }},
      {"option_prices",
       [=](Host& host) {
         host.add(file, "option_prices", {count}, {64}, host.random(count), host.random(count),
                  host.random(count), count);
       }},
      {"potential",
       [=](Host& host) {
         host.add(file, "potential", {n, n}, {16, 16}, host.random(4 * 100), host.random(n * n), n,
                  100);
       }},
  };
}

Programs other_styles() {
  constexpr const char* file = "other_styles";
  constexpr int n = 384;
  constexpr int side = 1024;
  constexpr int items = side * side;
  constexpr int atoms = 1 << 14;
  constexpr int covered = (side / 14 + 1) * 16;
  return {
      {"two_rank_update",
       [=](Host& host) {
         host.add(file, "two_rank_update", {n, n}, {32, 8}, host.random(n * n), host.random(n * n),
                  host.random(n * n), 1.5F, 0.5F, n, n);
       }},
      {"hot_spots",
       [=](Host& host) {
         host.add(file, "hot_spots", {covered, covered}, {16, 16}, host.random(items),
                  host.random(items), host.random(items), side, side);
       }},
      {"edges",
       [=](Host& host) {
         host.add(file, "edges", {side, side}, cl::NullRange, host.random<cl_uchar>(items, 256),
                  host.random<cl_uchar>(items, 256), side, side);
       }},
      {"fourier",
       [=](Host& host) {
         host.add(file, "fourier", {side}, cl::NullRange, host.random(2 * side),
                  host.random(2 * side));
       }},
      {"molecules",
       [=](Host& host) {
         host.add(file, "molecules", {atoms}, {128}, host.random(4 * atoms), host.random(4 * atoms),
                  host.random<int>(128 * atoms, atoms), 128, atoms, 0.4F);
       }},
      {"softmax",
       [=](Host& host) {
         host.add(file, "softmax", {atoms}, {64}, host.random(100 * atoms),
                  host.random(100 * atoms), 100);
       }},
  };
}

}  // namespace

int main(int count, char** arguments) try {
  Programs programs = linear_algebra();
  programs.merge(grids());
  programs.merge(points());
  programs.merge(other_styles());
  if (count != 4 || !programs.contains(arguments[2])) {
    std::cerr << "Usage: " << arguments[0] << " KERNEL_FOLDER PROGRAM REPEATS\n";
    for (const auto& program : programs) std::cout << program.first << '\n';
    return 2;
  }
  Host host(arguments[1]);
  programs.at(arguments[2])(host);
  host.run(1);
  const auto start = std::chrono::steady_clock::now();
  host.run(std::stoi(arguments[3]));
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::cout << time.count() << ' ' << host.hash() << '\n';
} catch (const cl::Error& error) {
  std::cerr << error.what() << " failed with " << error.err() << '\n';
  return 1;
}
