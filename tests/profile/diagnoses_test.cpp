// The diagnosis that needs a link, on the CPU backend's.
#include "bench/profile/diagnoses.hpp"

#include <gtest/gtest.h>

namespace crosskern::profile {
namespace {

TEST(Diagnoses, AdvisePinningOnlyWhereItPaysForItself) {
  constexpr std::size_t bytes = 16 << 20;
  const auto device = find_device("cpu");
  const Link link{device, {}};
  const double pinned_ms = link.copy_ms(Role::upload, bytes).value();
  EXPECT_DOUBLE_EQ(link.gb_s(Role::upload).value(), bytes / pinned_ms / 1e6);
  const double pinning_ms = link.pinning_ms(bytes).value();
  EXPECT_GE(pinning_ms, 0);
  const auto diagnose_copies = [&](std::size_t count, double lost_ms) {
    DeviceUse use{.pageable_bytes = bytes};
    use.copies[{Role::upload, Memory::pageable, size_class(bytes)}].asked = {count, count * bytes};
    Bins parts;
    parts.ms.at(bin_of(Part::copy)) = static_cast<double>(count) * (pinned_ms + lost_ms);
    return diagnose({device, use, use, parts, parts.total(), &link, {}});
  };
  EXPECT_TRUE(diagnose_copies(1, pinning_ms / 2).empty());
  const auto found = diagnose_copies(10, pinning_ms + pinned_ms);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].kind, "pageable");
  EXPECT_EQ(found[0].count, 10U);
  EXPECT_NEAR(found[0].saving_ms, 9 * pinning_ms + 10 * pinned_ms, 1e-6);
}

}  // namespace
}  // namespace crosskern::profile
