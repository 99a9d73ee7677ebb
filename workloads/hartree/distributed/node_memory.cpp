#include "workloads/hartree/distributed/node_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <random>

namespace crosskern::hartree {
namespace {

std::string name_for(std::uint64_t token) { return fmt::format("crosskern-{:016x}", token); }

std::shared_ptr<void> closing(int descriptor) {
  return {nullptr, [descriptor](void* /*none*/) { close(descriptor); }};
}

}  // namespace

NodeMemory::NodeMemory(std::size_t bytes) {
  // A file past `ulimit -f` would end the process with a signal.
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) != 0 || bytes > file_size.rlim_cur) return;
  std::random_device random;
  const auto token = std::uniform_int_distribution<std::uint64_t>{1}(random);
  const int descriptor = memfd_create(name_for(token).c_str(), MFD_CLOEXEC);
  if (descriptor < 0) return;
  file_ = closing(descriptor);
  if (ftruncate(descriptor, static_cast<off_t>(bytes)) == 0) map(descriptor, bytes);
  if (mapping_) address_ = {getpid(), descriptor, token};
}

NodeMemory::NodeMemory(const NodeAddress& address, std::size_t bytes) {
  if (address.token == 0) return;
  const auto link = fmt::format("/proc/{}/fd/{}", address.process, address.descriptor);
  std::error_code failure;
  const auto target = std::filesystem::read_symlink(link, failure).string();
  if (target.find(name_for(address.token)) == std::string::npos) return;
  const int descriptor = open(link.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return;
  const auto file = closing(descriptor);
  map(descriptor, bytes);
}

void NodeMemory::map(int descriptor, std::size_t bytes) {
  void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (start == MAP_FAILED) return;
  mapping_ = {static_cast<std::byte*>(start),
              [bytes](std::byte* mapped) { munmap(mapped, bytes); }};
  size_ = bytes;
}

}  // namespace crosskern::hartree
