// The C++ side of calls.py, which makes the same calls from Python.
// Usage: crosskern-calls DEVICE. For each call's name on its input, it prints one's microseconds.
// After a name that starts with "wait for ", each call is followed by a wait for the device.
#include <chrono>
#include <crosskern/crosskern.hpp>
#include <functional>
#include <iostream>
#include <map>
#include <string_view>
#include <vector>

namespace {

using namespace crosskern;

constexpr int batch = 200;
constexpr std::size_t side = 4;
constexpr std::size_t cells = side * side * side;

template <class Field>
StepFields step_fields(std::vector<Field>& fields) {
  return {.u = fields[0],
          .v = fields[1],
          .potential_temperature = fields[2],
          .vapour = fields[3],
          .tke = fields[4],
          .horizontal_momentum = fields[5],
          .vertical_momentum = fields[6],
          .vertical_scalar = fields[7],
          .vertical_tke = fields[8],
          .tke_tendency = fields[9]};
}

}  // namespace

int main(int argc, char** argv) try {
  Context context{argc > 1 ? argv[1] : "", {.cpu_threads = 1}};
  std::vector host(10, std::vector<float>(cells, 1));
  std::vector<Buffer<float>> device;
  for (const auto& field : host) context.queue().upload(field, device.emplace_back(context, cells));

  HartreeSolver<float> solver{
      context, {.cell = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, .mesh = {side, side, side}}};
  const std::vector<float> centres{-50, 50, 150, 250};
  const std::vector<float> faces{0, 100, 200, 300};
  const TerrainMetrics metrics{{.nx = side,
                                .ny = side,
                                .spacing_x = 1000,
                                .spacing_y = 1000,
                                .centre_heights = centres,
                                .face_heights = faces}};
  TurbulenceStep step{context, metrics.grid(), {}, {.density = host[0]}};
  Kernel kernel;
  if (context.device().dialect != Dialect::host) {
    kernel = Program{context,
                     {.cuda = "extern \"C\" __global__ void set(float* x, float a) { *x = a; }",
                      .opencl = "kernel void set(global float* x, float a) { *x = a; }"}}
                 .kernel("set");
  }

  const std::map<std::string, std::function<void()>> calls{
      {"solve, host arrays", [&] { solver.solve(host[0], host[5]); }},
      {"solve, buffers", [&] { solver.solve(device[0], device[5]); }},
      {"step, 10 host arrays", [&] { step.run(step_fields(host)); }},
      {"step, 10 buffers", [&] { step.run(step_fields(device)); }},
      {"upload", [&] { context.queue().upload(host[0], device[0]); }},
      {"launch", [&] { context.queue().launch(kernel, {}, device[0], 1.F); }}};

  for (std::string name; std::getline(std::cin, name);) {
    constexpr std::string_view prefix = "wait for ";
    const bool waits = name.starts_with(prefix);
    const auto& call = calls.at(name.substr(waits ? prefix.size() : 0));
    const auto start = std::chrono::steady_clock::now();
    for (int done = 0; done < batch; ++done) {
      call();
      if (waits) context.queue().finish();
    }
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    context.queue().finish();
    std::cout << time.count() / batch << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
