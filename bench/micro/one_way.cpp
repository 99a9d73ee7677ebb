#include "bench/micro/one_way.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>

#include "bench/micro/tools.hpp"
#include "bench/micro/topology.hpp"
#include "compare/engine/statistics.hpp"
#include "runtime/state.hpp"

namespace crosskern::micro {
namespace {

using native::CopyCall;
using native::HostMemory;
using native::Route;

/// A larger copy chooses between an API's two calls on this much of its array.
constexpr std::size_t most_trial_bytes = 16 * mib;

std::span<Word> as_words(std::span<std::byte> bytes) {
  return {reinterpret_cast<Word*>(bytes.data()), bytes.size() / sizeof(Word)};
}

/// Ordinary memory in whole pages, all of which exist.
class HostArray {
 public:
  explicit HostArray(std::size_t bytes)
      : data_{mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0)},
        bytes_{bytes} {
    if (data_ == MAP_FAILED) throw std::bad_alloc{};
  }
  HostArray(const HostArray&) = delete;
  HostArray& operator=(const HostArray&) = delete;
  ~HostArray() { munmap(data_, bytes_); }

  [[nodiscard]] std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(data_), bytes_};
  }

 private:
  void* data_;
  std::size_t bytes_;
};

enum class Copier { driver, layer, driver_on_local_node, driver_on_remote_node };

struct Way {
  const char* label;
  Copier copier;
  HostMemory memory;
  const char* baseline;
};

constexpr std::array ways{
    Way{"pageable", Copier::driver, HostMemory::pageable, ""},
    Way{"staged", Copier::layer, HostMemory::pageable, "pageable"},
    Way{"native-pinned", Copier::driver, HostMemory::pinned, ""},
    Way{"pinned", Copier::layer, HostMemory::pinned, "native-pinned"},
    Way{"registered", Copier::driver, HostMemory::registered, "native-pinned"},
    Way{"use-host-ptr", Copier::driver, HostMemory::use_host_ptr, "native-pinned"},
    Way{"mapped", Copier::driver, HostMemory::mapped, "native-pinned"},
    Way{"numa-local", Copier::driver_on_local_node, HostMemory::pinned, ""},
    Way{"numa-remote", Copier::driver_on_remote_node, HostMemory::pinned, "numa-local"}};

void copy_along(const Route& route, const std::string& step, CopyCall call) {
  if (!step.empty()) (step == "up" ? route.upload : route.download)(call);
}

/// A baseline gets the better of the API's two calls. Each process chooses again, so it is brief.
CopyCall quicker_call(const Route& route, const Names& steps) {
  const auto time = [&](CopyCall call) {
    const auto copies = [&] {
      for (const auto& step : steps) copy_along(route, step, call);
    };
    return time_of(copies).count();
  };
  std::vector<double> blocking;
  std::vector<double> queued;
  const auto end = engine::steady_now() + Milliseconds{1};
  while (queued.size() < 3 || (queued.size() < 25 && engine::steady_now() < end)) {
    queued.push_back(time(CopyCall::queued));
    blocking.push_back(time(CopyCall::blocking));
  }
  return engine::median(queued) < engine::median(blocking) ? CopyCall::queued : CopyCall::blocking;
}

/// Copies in one direction at a time. The rows on a device share its buffer, and all rows that
/// leave ordinary memory as it is share one array, so that where the pages lie favours none of
/// them.
class OneWayCopies {
 public:
  /// With a `node`, the host's memory is to lie there.
  OneWayCopies(Context& context, const Way& way, const Part& part, std::optional<int> node)
      : tools_{DeviceTools::of(context)},
        steps_{part.steps},
        device_{shared<FilledBuffer>(std::pair{identity(context), part.size}, *tools_, part.size)} {
    if (way.copier == Copier::layer) {
      connect_layer(way.memory, part.size);
    } else {
      connect_driver(way.memory, part.size, node);
    }
    // The host's array is not to hold zeros, and this is the quickest way to fill it.
    if (steps_.back() != "down") route_.download(call_);
  }

  Calls run() {
    Calls calls(steps_.size());
    for (std::size_t at = 0; at < calls.size(); ++at) {
      calls[at].wall = time_of([&] { copy_along(route_, steps_[at], call_); });
    }
    return calls;
  }

  /// Each direction copies new words by itself, since one after the other would hide a fault.
  Check check() {
    const auto host = as_words(route_.host);
    const auto device = device_->words.view();
    return exactly(std::ranges::all_of(steps_, [&](const std::string& step) {
      if (step.empty()) return true;
      const auto on_host = new_seed();
      const auto on_device = new_seed();
      fill_host(host, on_host);
      tools_->fill(device, on_device);
      copy_along(route_, step, call_);
      return step == "up" ? tools_->holds(device, on_host) : host_holds(host, on_device);
    }));
  }

  [[nodiscard]] const Parameters& parameters() const { return parameters_; }

 private:
  void connect_layer(HostMemory memory, std::size_t bytes) {
    auto& context = tools_->context();
    std::span<Word> host;
    if (memory == HostMemory::pinned) {
      pinned_ = PinnedBuffer<Word>{context, bytes / sizeof(Word)};
      host = pinned_;
    } else {
      array_ = shared<HostArray>(bytes, bytes);
      host = as_words(array_->bytes());
      parameters_["threads"] = detail::Access::state(context)->transfers.threads();
    }
    auto& queue = context.queue();
    const auto device = device_->words.view();
    route_ = {std::as_writable_bytes(host),
              [&queue, host, device](CopyCall) { queue.upload(host, device); },
              [&queue, host, device](CopyCall) { queue.download(device, host); },
              {},
              false};
  }

  void connect_driver(HostMemory memory, std::size_t bytes, std::optional<int> node) {
    auto& driver = tools_->driver();
    std::optional<NodeBinding> binding;
    if (node) binding.emplace(*node);
    const bool locks = memory == HostMemory::registered || memory == HostMemory::use_host_ptr;
    array_ = locks ? std::make_shared<HostArray>(bytes) : shared<HostArray>(bytes, bytes);
    const auto route_for = [&](std::size_t length) {
      return driver.route(memory, array_->bytes().first(length), device_->words.native());
    };

    route_ = route_for(std::min(bytes, most_trial_bytes));
    if (route_.has_calls) {
      call_ = quicker_call(route_, steps_);
      parameters_["call"] = call_ == CopyCall::queued ? "queued" : "blocking";
    }
    if (bytes > most_trial_bytes) {
      route_ = {};  // An array cannot be locked twice.
      route_ = route_for(bytes);
    }
    parameters_["method"] = route_.method;
    if (!binding) return;
    route_.download(call_);  // A page lies nowhere until it is written.
    binding->confirm(&route_.host.front());
    binding->confirm(&route_.host.back());
  }

  std::shared_ptr<DeviceTools> tools_;
  Names steps_;
  std::shared_ptr<FilledBuffer> device_;
  std::shared_ptr<HostArray> array_;
  PinnedBuffer<Word> pinned_;
  Route route_{};  ///< After the memory, since it must go first
  CopyCall call_ = CopyCall::blocking;
  Parameters parameters_;
};

}  // namespace

std::vector<Variant> one_way_variants(const Part& part, const DeviceInfo& device,
                                      const std::filesystem::path& sysfs) {
  const auto size = static_cast<double>(part.size);
  std::vector<Variant> variants;
  for (const auto& way : ways) {
    const auto setup = [=](Context& context, Scenario) {
      std::optional<int> node;
      if (way.copier == Copier::driver_on_local_node) node = memory_nodes(device, sysfs).local;
      if (way.copier == Copier::driver_on_remote_node) node = memory_nodes(device, sysfs).remote;
      const auto copies = std::make_shared<OneWayCopies>(context, way, part, node);
      return Job{.check = [copies] { return copies->check(); },
                 .time_steps = [copies] { return copies->run(); },
                 .parameters = copies->parameters()};
    };
    auto& variant = variants.emplace_back(make_variant(way.label, way.baseline, setup));
    // The host holds the shared array, and as much again may go to a driver's own staging.
    variant.footprint = {.host = 2 * size,
                         .device = size,
                         .largest = size,
                         .own_host = way.memory == HostMemory::pageable ? 0 : size};
    if (way.memory == HostMemory::mapped) variant.method = "the mapping of " + device.backend;
  }
  return variants;
}

Names one_way_labels() {
  Names labels;
  for (const auto& way : ways) labels.emplace_back(way.label);
  return labels;
}

}  // namespace crosskern::micro
