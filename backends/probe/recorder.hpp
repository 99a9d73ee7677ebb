#pragma once
// A probe's side of the ring. Any thread may call these, even before static constructors have run.

#include <string_view>

#include "backends/seam/probe.hpp"

namespace crosskern::probe {

/// Whether a watcher wants that much.
bool wants(Detail detail);

std::uint64_t hash_of(const void* bytes, std::size_t size, std::uint64_t seed = 0);

/// Sends the text, unless this process has done so already.
TextId text_id(std::string_view text);

TextId function_id(std::string_view api, std::string_view function);
TextId device_id(std::string_view api, std::string_view name, const unsigned char* uuid,
                 std::string_view driver);

void begin_call(TextId function, Role role);

/// `time` is when the call returned, for a caller that has gathered the facts since.
void end_call(const Facts& facts, std::int64_t time = now());

void add_command(std::int64_t start, const Facts& facts);

/// Tells the user why an API cannot be watched.
void refuse(std::string_view reason);

/// The time for which it lives is taken out of the run.
class OwnWork {
 public:
  OwnWork() { begin_call(0, Role::probe); }
  OwnWork(const OwnWork&) = delete;
  OwnWork& operator=(const OwnWork&) = delete;
  ~OwnWork() { end_call({.role = Role::probe}); }
};

/// Gives a successful upload the hash of its bytes, if that is wanted. Call it within the call.
void hash_upload(Facts& facts, const void* bytes);

}  // namespace crosskern::probe
