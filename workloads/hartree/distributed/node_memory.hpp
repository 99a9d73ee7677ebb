#pragma once
// Host memory that two processes of one node both map. It has no name in /dev/shm, so it takes none
// of the room that MPI needs there, and it ends with the two processes.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace crosskern::hartree {

/// Where another process finds a NodeMemory. All zeros stand for none.
struct NodeAddress {
  std::int32_t process = 0;
  std::int32_t descriptor = 0;
  std::uint64_t token = 0;  ///< Random, since another node may use the same two numbers
};

/// It is empty where the system refuses, as it does across nodes, users and containers.
class NodeMemory {
 public:
  NodeMemory() = default;

  /// New memory, whose pages cost nothing until they are touched.
  explicit NodeMemory(std::size_t bytes);

  /// The memory that another process made, and still offers.
  NodeMemory(const NodeAddress& address, std::size_t bytes);

  [[nodiscard]] const NodeAddress& address() const { return address_; }
  [[nodiscard]] std::span<std::byte> bytes() const {
    return {mapping_.get(), mapping_ ? size_ : 0};
  }

  /// Frees the descriptor, after which no further process can find the memory.
  void end_offer() { file_.reset(); }

 private:
  void map(int descriptor, std::size_t bytes);

  NodeAddress address_;
  std::size_t size_ = 0;
  std::shared_ptr<void> file_;
  std::shared_ptr<std::byte> mapping_;
};

}  // namespace crosskern::hartree
