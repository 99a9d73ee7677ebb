// Copies between host and device, by every way that the APIs and our layer offer.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "bench/micro/experiments.hpp"
#include "bench/micro/topology.hpp"
#include "runtime/state.hpp"

namespace crosskern::micro {
namespace {

using native::Call;
using native::HostMemory;
using native::Route;

constexpr Word data_seed = 1;
constexpr Word other_seed = 2;
constexpr Word poison_seed = 3;

std::span<Word> as_words(std::span<std::byte> bytes) {
  return {reinterpret_cast<Word*>(bytes.data()), bytes.size() / sizeof(Word)};
}

/// Ordinary memory in whole pages, which nothing has touched yet.
class HostArray {
 public:
  explicit HostArray(std::size_t bytes) : bytes_{bytes} {
    constexpr std::size_t page = 4096;
    require_host_room(bytes);
    data_.reset(std::aligned_alloc(page, (bytes + page - 1) / page * page));
    if (!data_) throw std::bad_alloc{};
  }
  [[nodiscard]] std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(data_.get()), bytes_};
  }

 private:
  std::unique_ptr<void, void (*)(void*)> data_{nullptr, std::free};
  std::size_t bytes_;
};

struct Target {
  Target(Station& station, std::size_t bytes) : buffer{station.allocate(bytes)} {
    station.fill(buffer.view(), data_seed);
  }
  Buffer<Word> buffer;
};

/// The two ends of a copy. The route comes last, since it must go first.
struct Rig {
  std::shared_ptr<Target> target;
  std::shared_ptr<HostArray> array;
  PinnedBuffer<Word> pinned{};
  Route route{};
};

enum class Source { driver, layer, local_node, remote_node };

struct Way {
  const char* variant;
  Source source;
  HostMemory memory;
  const char* baseline;
};

constexpr std::array ways{
    Way{"pageable", Source::driver, HostMemory::pageable, ""},
    Way{"staged", Source::layer, HostMemory::pageable, "pageable"},
    Way{"native-pinned", Source::driver, HostMemory::pinned, ""},
    Way{"pinned", Source::layer, HostMemory::pinned, "native-pinned"},
    Way{"registered", Source::driver, HostMemory::registered, "native-pinned"},
    Way{"use-host-ptr", Source::driver, HostMemory::use_host_ptr, "native-pinned"},
    Way{"mapped", Source::driver, HostMemory::mapped, "native-pinned"},
    Way{"numa-local", Source::local_node, HostMemory::pinned, ""},
    Way{"numa-remote", Source::remote_node, HostMemory::pinned, "numa-local"}};

Route through_layer(Queue& queue, std::span<Word> host, BufferView<Word> device) {
  const auto upload = [&queue, host, device](Call) { queue.upload(host, device); };
  const auto download = [&queue, host, device](Call) { queue.download(device, host); };
  return {std::as_writable_bytes(host), upload, download, {}, false};
}

void connect(Rig& rig, Lab& lab, const DeviceInfo& device, const Way& way) {
  auto& station = lab.station(device);
  const auto array = rig.array->bytes();
  auto& buffer = rig.target->buffer;
  if (way.source == Source::layer) {
    const bool pins = way.memory == HostMemory::pinned;
    if (pins) rig.pinned = PinnedBuffer<Word>{station.context(), buffer.size()};
    rig.route = through_layer(station.queue(), pins ? std::span<Word>{rig.pinned} : as_words(array),
                              buffer.view());
    return;
  }
  std::optional<NodeBinding> binding;
  if (way.source != Source::driver) {
    const auto nodes = memory_nodes(device, lab.settings().sysfs);
    binding.emplace(way.source == Source::local_node ? nodes.local : nodes.remote);
  }
  rig.route = station.driver().route(way.memory, array, buffer.native());
  if (!binding) return;
  fill_host(as_words(rig.route.host), poison_seed);
  binding->confirm(&rig.route.host.front());
  binding->confirm(&rig.route.host.back());
}

/// A baseline gets the better of the API's two calls.
Call quicker_call(const std::function<void(Call)>& copy) {
  copy(Call::blocking);
  std::vector<double> blocking;
  std::vector<double> queued;
  const auto began = bench::steady_now();
  do {
    queued.push_back(timed([&] { copy(Call::queued); }).count());
    blocking.push_back(timed([&] { copy(Call::blocking); }).count());
  } while (queued.size() < 101 && bench::steady_now() - began < Milliseconds{30});
  return bench::median(queued) < bench::median(blocking) ? Call::queued : Call::blocking;
}

Probe one_way(Station& station, const std::shared_ptr<Rig>& rig, bool up) {
  const auto host = as_words(rig->route.host);
  fill_host(host, up ? data_seed : poison_seed);
  const auto& copy = up ? rig->route.upload : rig->route.download;
  const auto call = rig->route.has_calls ? quicker_call(copy) : Call::blocking;

  const auto check = [&station, rig, &copy, call, host, up] {
    const auto device = rig->target->buffer.view();
    station.fill(device, up ? poison_seed : other_seed);
    if (!up) fill_host(host, poison_seed);
    copy(call);
    return require(up ? station.holds(device, data_seed) : host_holds(host, other_seed));
  };
  Probe probe{[rig, &copy, call] { return Times{timed([&] { copy(call); })}; }, check};
  if (!rig->route.method.empty()) probe.parameters["method"] = rig->route.method;
  if (rig->route.has_calls) probe.parameters["call"] = call == Call::queued ? "queued" : "blocking";
  return probe;
}

Round one_way_round(Lab& lab, std::size_t bytes, bool up) {
  Round round{"transfer", {up ? "up" : "down"}, bytes, bytes};
  // One array, so that where its pages lie favours neither the driver nor our engine.
  const Shared<HostArray> pageable;
  for (const auto& device : lab.settings().devices) {
    const Shared<Target> target;
    const auto link = link_gb_s(device, lab.settings().sysfs);
    for (const auto& way : ways) {
      const auto open = [&lab, device, way, target, pageable, bytes, up] {
        auto& station = lab.station(device);
        const auto rig = std::make_shared<Rig>();
        rig->target = target.get(station, bytes);
        rig->array = way.memory == HostMemory::pageable ? pageable.get(bytes)
                                                        : std::make_shared<HostArray>(bytes);
        connect(*rig, lab, device, way);
        auto probe = one_way(station, rig, up);
        if (way.source == Source::layer && way.memory == HostMemory::pageable) {
          probe.parameters["threads"] =
              detail::Access::state(station.context())->transfers.threads();
        }
        return probe;
      };
      round.entries.push_back(
          {device, way.variant, open, way.baseline, way.memory != HostMemory::mapped, link});
    }
  }
  return round;
}

Probe both_ways(Station& station, std::size_t bytes) {
  struct Ends {
    Target to;
    Target from;
    PinnedBuffer<Word> sent;
    PinnedBuffer<Word> received;
    Queue second;
  };
  require_host_room(2 * bytes);
  auto& context = station.context();
  const std::size_t count = bytes / sizeof(Word);
  const auto ends = std::make_shared<Ends>(
      Ends{{station, bytes}, {station, bytes}, {context, count}, {context, count}, Queue{context}});
  fill_host(ends->sent, other_seed);
  const auto copy = [&station, ends] {
    station.queue().upload_async(ends->sent, ends->to.buffer);
    ends->second.download_async(ends->from.buffer, ends->received);
    // A driver may hold a command back until its queue is waited for, or an event is recorded.
    const auto arrived = ends->second.record();
    station.queue().finish();
    arrived.wait();
  };
  return {[copy] { return Times{timed(copy)}; },
          [&station, ends, copy] {
            station.fill(ends->to.buffer.view(), poison_seed);
            fill_host(ends->received, poison_seed);
            copy();
            return require(host_holds(ends->received, data_seed) &&
                           station.holds(ends->to.buffer.view(), other_seed));
          }};
}

Probe on_device(Station& station, std::size_t bytes) {
  const auto from = std::make_shared<Target>(station, bytes);
  const auto to = std::make_shared<Target>(station, bytes);
  const auto copy = [&station, from, to] {
    station.queue().copy(from->buffer, to->buffer);
    station.queue().finish();
  };
  return {[&station, copy] {
            station.sweep();
            return Times{timed(copy)};
          },
          [&station, to, copy] {
            station.fill(to->buffer.view(), poison_seed);
            copy();
            return require(station.holds(to->buffer.view(), data_seed));
          },
          {{"cache", "swept"}}};
}

std::vector<Round> plan_transfers(Lab& lab) {
  std::vector<std::size_t> all;
  for (std::size_t bytes = 4; bytes <= gib; bytes *= 4) all.push_back(bytes);
  std::vector<Round> rounds;
  const std::size_t largest = lab.has_gpu() ? 256 * mib : 64 * mib;
  for (const auto bytes : lab.sizes({4, 4 * kib, 64 * kib, mib, 16 * mib, largest}, all)) {
    rounds.push_back(one_way_round(lab, bytes, true));
    rounds.push_back(one_way_round(lab, bytes, false));
    Round both{"transfer", {"both"}, bytes, 2 * bytes};
    Round within{"transfer", {"device"}, bytes, 2 * bytes};
    for (const auto& device : lab.settings().devices) {
      both.entries.push_back({device, "pinned", [&lab, device, bytes] {
                                return both_ways(lab.station(device), bytes);
                              }});
      if (const auto link = link_gb_s(device, lab.settings().sysfs)) {
        both.entries.back().most_gb_s = 2 * *link;
      }
      within.entries.push_back({device, "copy", [&lab, device, bytes] {
                                  return on_device(lab.station(device), bytes);
                                }});
    }
    rounds.push_back(std::move(both));
    rounds.push_back(std::move(within));
  }
  if (lab.settings().thorough) return rounds;
  for (auto& round : rounds) round.effort = 0.5;
  return rounds;
}

}  // namespace

Experiment transfer_experiment() {
  std::vector<std::string> variants{"copy"};
  for (const auto& way : ways) variants.emplace_back(way.variant);
  return {"transfer",
          "one copy, until the bytes have arrived",
          {"up", "down", "both", "device"},
          variants,
          Sizes::bytes,
          plan_transfers};
}

}  // namespace crosskern::micro
