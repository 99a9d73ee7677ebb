#include "bench/profile/observation.hpp"

#include <numeric>
#include <sstream>

namespace crosskern::profile {

double Bins::total() const { return std::accumulate(ms.begin(), ms.end(), 0.0); }

double Bins::of(Part part) const {
  double sum = 0;
  for (const auto repeat : all_repeats) sum += ms.at(bin_of(part, repeat));
  return sum;
}

double Bins::of(Repeat repeat) const {
  double sum = 0;
  for (const auto part : all_parts) sum += ms.at(bin_of(part, repeat));
  return sum;
}

void Bins::add(const Bins& more, double factor) {
  for (Bin bin = 0; bin < bin_count; ++bin) ms[bin] += factor * more.ms[bin];
}

std::string Observation::line(TextId text, std::size_t number) const {
  const auto found = texts.find(text);
  if (found == texts.end()) return {};
  std::istringstream lines{found->second};
  std::string wanted;
  for (std::size_t at = 0; at <= number; ++at) {
    if (!std::getline(lines, wanted)) return {};
  }
  return wanted;
}

TextId Observation::device_of(const CallKey& call) const {
  if (call.device != 0 || device_order.empty()) return call.device;
  for (const auto device : device_order) {
    if (line(device) == line(call.function)) return device;
  }
  return device_order.front();
}

}  // namespace crosskern::profile
