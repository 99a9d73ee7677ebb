#pragma once

#include <cstddef>

namespace crosskern::detail {

/// As memcpy, with stores that bypass the caches and so do not first read what they overwrite.
void stream_copy(std::byte* to, const std::byte* from, std::size_t bytes);

}  // namespace crosskern::detail
