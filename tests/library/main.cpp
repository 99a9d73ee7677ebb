#include <gmock/gmock.h>
#include <unistd.h>

#include <iostream>
#include <numeric>

#include "tests/library/served.hpp"

namespace crosskern::test {
namespace {

/// `missed` words at the end are not copied back.
Job copy_words(Context& context, std::size_t missed) {
  std::vector<int> sent(256);
  std::iota(sent.begin(), sent.end(), 1);
  const auto back = std::make_shared<std::vector<int>>(sent.size());
  const auto buffer = std::make_shared<Buffer<int>>(context, sent.size());
  const auto run = [=, &queue = context.queue()] {
    queue.upload(sent, *buffer);
    queue.download(*buffer, std::span{*back}.first(sent.size() - missed));
  };
  return {.run = run,
          .check = [=] { return *back == sent; },
          .poison = [=] { std::ranges::fill(*back, -1); },
          .parameters = {{"process", static_cast<std::size_t>(getpid())}}};
}

}  // namespace

Benchmark round_trip() {
  return {.name = "round-trip",
          .setup = [](Context& context, Scenario) { return copy_words(context, 0); }};
}

Benchmark outcomes() {
  auto benchmark = round_trip();
  benchmark.name = "outcomes";
  benchmark.scenarios = {Scenario::warm};
  benchmark.variants = [](const DeviceInfo&, Scenario) {
    return std::vector<Variant>{
        {"wrong", [](Context& context, Scenario) { return copy_words(context, 1); }},
        {"unsupported", [](Context&, Scenario) -> Job { throw Unsupported{"no halves here"}; }},
        {"throws", [](Context&, Scenario) -> Job { throw std::logic_error{"a slip"}; }},
        {"right"}};
  };
  return benchmark;
}

}  // namespace crosskern::test

int main(int argc, char** argv) try {
  crosskern::serve_workers({crosskern::test::round_trip(), crosskern::test::outcomes()});
  for (const char* name : {"CROSSKERN_DEVICE", "CROSSKERN_TRACE"}) unsetenv(name);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::cerr << "cannot set the tests up: " << error.what() << '\n';
  return 1;
}
