#pragma once
// Any chain of the turbulence routines on one grid: what it holds, and where a run's arrays go.

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "crosskern/turbulence_step.hpp"
#include "workloads/turbulence/chain_kernels.hpp"
#include "workloads/turbulence/helper_thread.hpp"

namespace crosskern::detail {

class Chain {
 public:
  enum class Use {
    ignored,  ///< An input that the settings do not need
    read,
    refused,  ///< An output that the settings do not give
    written,  ///< If it is there
    updated,  ///< Read and written, if it is there
  };

  struct Field {
    cpu_kernels::Slot slot;
    const char* name;
    Use use;
    Array<const float> array;  ///< Of values that are not const, if they are to be written
  };
  using Fields = std::vector<Field>;

  /// `bounds` adds KLBND to the stages. The chain keeps a copy of the `constants` that it reads.
  Chain(Context& context, const TurbulenceGrid& grid, const MixingSettings& settings, int stages,
        bool bounds, const Fields& constants = {});
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  ~Chain();

  [[nodiscard]] const turbulence::ChainPlan& plan() const { return plan_; }

  void run(const Fields& fields);
  void start(const Fields& fields);
  void wait();

 private:
  /// A table or a constant field. It is on the device if all of them fit there.
  struct Constant {
    Buffer<float> device;
    std::vector<float> host;
  };

  struct Job {
    std::array<turbulence::HostField, turbulence::slots> host_fields{};
    std::array<turbulence::DeviceSlice, turbulence::slots> direct{};
    int writes = 0;
    bool uses_host = false;
  };

  void hold(const Fields& constants);
  void check(const Fields& fields);
  Job prepare(const Fields& fields);
  [[nodiscard]] std::size_t slab_rows(const Fields& fields) const;
  void enqueue(const Job& job);
  void finish();

  Context context_;
  MixingSettings settings_;
  bool bounds_;
  std::string name_;
  turbulence::ChainPlan plan_{};
  std::size_t size_ = 0;  ///< The cells in a field
  std::size_t room_;      ///< The device bytes that are left to take
  std::optional<turbulence::ChainKernels> kernels_;
  std::array<Constant, turbulence::slots> constants_;
  std::optional<turbulence::SlabPipeline> pipeline_;
  std::shared_ptr<turbulence::HelperThread> helper_;  ///< A forked child must not wait for it
};

}  // namespace crosskern::detail
