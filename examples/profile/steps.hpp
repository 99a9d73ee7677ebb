#pragma once
// A plain program that sets everything up anew at each time step. It is written directly against
// each API, knows nothing of crosskern, and has every cost that `crosskern profile` diagnoses.
// docs/tutorial-program.md profiles it.
//
// An argument that names a kind of diagnosis, such as `rebuild`, applies its remedy. `all` applies
// every remedy, `none` is the default, and a number sets the cells on each level. The program
// prints its phases by its own clock, as JSON.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace steps {

constexpr int step_count = 23;
constexpr std::size_t levels = 400;
constexpr std::size_t group_size = 64;

struct Choices {
  std::size_t cells = 16384;  // On each level; a multiple of the group's size
  std::set<std::string> remedies;

  [[nodiscard]] bool mends(const char* kind) const {
    return remedies.contains(kind) || remedies.contains("all");
  }
};

class Clock {
 public:
  /// The time since the last call belongs to `phase`.
  void count(const char* phase) {
    const auto now = std::chrono::steady_clock::now();
    ms_[phase] += std::chrono::duration<double, std::milli>{now - last_}.count();
    last_ = now;
  }

  void print() const {
    const char* lead = "{";
    for (const auto& [phase, ms] : ms_) {
      std::printf("%s\"%s\": %.3f", lead, phase.c_str(), ms);
      lead = ", ";
    }
    std::puts("}");
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  std::map<std::string, double> ms_;
};

/// Computes result = field * metric + profile[level] at each step.
template <class Api>
class Model {
 public:
  Model(const Choices& choices, Clock& clock) : choices_{choices}, clock_{clock} {
    clock_.count("context");
    if (choices_.mends("pageable")) {
      field_ = api_.allocate_pinned(3 * size_);
      clock_.count("alloc");
    } else {
      pageable_.resize(3 * size_);
      field_ = pageable_.data();
    }
    for (std::size_t at = 0; at < size_; ++at) {
      field_[at] = static_cast<float>(at % 100);
      metric()[at] = 2;
      result()[at] = -1;
    }
    clock_.count("other");
  }

  /// Returns whether the result is right.
  bool step(int number) {
    const auto sets_up = [&](const char* kind) { return number == 0 || !choices_.mends(kind); };
    const auto tears_down = [&](const char* kind) {
      return number == step_count - 1 || !choices_.mends(kind);
    };
    // The metric can stay on the device only in a buffer that stays.
    const char* const metric_remedy = choices_.mends("resend") ? "resend" : "realloc";
    field_[0] = static_cast<float>(number);
    for (std::size_t level = 0; level < levels; ++level) {
      profile_[level] = static_cast<float>(level + number);
    }
    clock_.count("other");

    if (sets_up("recreate")) api_.open_queue();
    clock_.count("context");
    if (sets_up("rebuild")) api_.build();
    clock_.count("compile");
    if (sets_up(metric_remedy)) on_device_.metric = api_.allocate(size_);
    if (sets_up("realloc")) {
      on_device_.field = api_.allocate(size_);
      on_device_.profile = api_.allocate(levels);
      on_device_.result = api_.allocate(size_);
    }
    clock_.count("alloc");

    if (sets_up("resend")) api_.upload(on_device_.metric, 0, metric(), size_);
    api_.upload(on_device_.field, 0, field_, size_);
    const auto per_copy = choices_.mends("small-copies") ? levels : 1;
    for (std::size_t level = 0; level < levels; level += per_copy) {
      api_.upload(on_device_.profile, level, &profile_[level], per_copy);
    }
    clock_.count("copy");
    const auto per_launch = choices_.mends("short-kernels") ? levels : 1;
    for (std::size_t level = 0; level < levels; level += per_launch) {
      api_.launch_and_wait(on_device_, choices_.cells, level, per_launch);
    }
    clock_.count("execute");
    api_.download(result(), on_device_.result, size_);
    clock_.count("read");

    if (tears_down(metric_remedy)) api_.release(on_device_.metric);
    if (tears_down("realloc")) {
      for (const auto buffer : {on_device_.field, on_device_.profile, on_device_.result}) {
        api_.release(buffer);
      }
    }
    if (tears_down("rebuild")) api_.unload();
    clock_.count("free");
    if (tears_down("recreate")) api_.close_queue();
    clock_.count("context");
    return result()[0] == 2 * field_[0] + profile_[0] &&
           result()[size_ - 1] == 2 * field_[size_ - 1] + profile_.back();
  }

 private:
  float* metric() { return field_ + size_; }
  float* result() { return field_ + 2 * size_; }

  const Choices& choices_;
  Clock& clock_;
  Api api_;
  std::size_t size_ = levels * choices_.cells;
  std::vector<float> pageable_;
  float* field_ = nullptr;
  std::vector<float> profile_ = std::vector<float>(levels);
  typename Api::Buffers on_device_{};
};

template <class Api>
int run(int argc, char** argv) try {
  const std::set<std::string> remedies{"all",      "none",         "rebuild",
                                       "realloc",  "recreate",     "resend",
                                       "pageable", "small-copies", "short-kernels"};
  Choices choices;
  for (int at = 1; at < argc; ++at) {
    if (const auto cells = std::strtoul(argv[at], nullptr, 10); cells > 0) {
      choices.cells = (cells + group_size - 1) / group_size * group_size;
    } else if (remedies.contains(argv[at])) {
      choices.remedies.insert(argv[at]);
    } else {
      throw std::invalid_argument{std::string{argv[at]} + " is neither a size nor a remedy"};
    }
  }
  Clock clock;
  Model<Api> model{choices, clock};
  bool is_right = true;
  for (int number = 0; number < step_count; ++number) is_right = model.step(number) && is_right;
  clock.print();
  if (!is_right) std::fputs("the result is wrong\n", stderr);
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace steps
