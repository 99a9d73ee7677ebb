#pragma once
// What the processes of a distributed solve need of each other. libcrosskern_mpi implements it, so
// that libcrosskern links no MPI.

#include <cstddef>
#include <exception>
#include <span>

namespace crosskern::detail {

/// Which of the collective calls a process is in.
enum class Call { open, create, solve, set_cell };

/// Values that go to another process, or come from it. There are fewer than 2^31.
struct Message {
  std::size_t rank = 0;
  void* values = nullptr;
  std::size_t count = 0;
  bool is_shared =
      false;  ///< Both ends map the values, so only the word that they are ready is sent
};

/// What the values of a Message are.
struct MessageKind {
  std::size_t value_bytes = 0;  ///< 4, 8 or 16
  bool on_device = false;
};

/// Runs steps until one throws, and keeps that exception for the other processes.
class Attempts {
 public:
  template <class Work>
  void run(Work&& work) {
    if (failure_) return;
    try {
      work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  [[nodiscard]] const std::exception_ptr& failure() const { return failure_; }

 private:
  std::exception_ptr failure_;
};

/// All processes make the same calls in the same order. Only `together` and `in_pairs` throw, so
/// whatever can fail on one process alone, be it an allocation, belongs inside them.
class Exchange {
 public:
  Exchange() = default;
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  virtual ~Exchange() = default;

  [[nodiscard]] virtual std::size_t rank() const = 0;
  [[nodiscard]] virtual std::size_t ranks() const = 0;

  /// Runs `work`, which talks to no other process. If it throws on one, this throws on all.
  template <class Work>
  void together(Call call, Work&& work) {
    Attempts attempts;
    attempts.run(work);
    agree(call, attempts.failure());
  }

  /// Calls `meet(receiver, sender, attempts)` once for each other process. `meet` calls `swap`, and
  /// leaves what may throw to `attempts`. If that throws on one process, this throws on all.
  template <class Meet>
  void in_pairs(Meet&& meet) {
    Attempts attempts;
    for (std::size_t round = 1; round < ranks(); ++round) {
      meet((rank() + round) % ranks(), (rank() + ranks() - round) % ranks(), attempts);
    }
    agree(Call::solve, attempts.failure());
  }

  /// Sends one message while it receives another. An empty one is left out at both ends.
  virtual void swap(const Message& sent, const Message& received, MessageKind kind) = 0;

  /// Replaces each value by its sum over the processes.
  virtual void add(std::span<double> values) = 0;

 private:
  virtual void agree(Call call, const std::exception_ptr& failure) = 0;
};

}  // namespace crosskern::detail
