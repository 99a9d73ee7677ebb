#pragma once
// What the commands that measure for a long time share: a progress line, devices and a document.

#include <string>
#include <vector>

#include "compare/results/record.hpp"
#include "compare/results/system.hpp"
#include "cli/command.hpp"
#include "cli/ending.hpp"
#include "crosskern/device.hpp"

namespace crosskern::cli {

struct Stopped {};

/// One line on standard error, if that is a terminal.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// Throws Stopped after a signal. A change after the step's last comma is drawn less often.
  void show(const std::string& step);
  void clear();

 private:
  bool terminal_;
  Milliseconds start_ = bench::steady_now();
  Milliseconds drawn_{};
  std::string shown_;
};

/// Each device once; all of them for no selector.
Discovery choose_devices(const std::vector<std::string>& selectors);

/// With no selector, that of CROSSKERN_DEVICE, or else the first GPU through each API.
Discovery choose_usual_devices(const std::vector<std::string>& selectors);

/// The keys that every measuring command's document has. `load` is that of other programs.
nlohmann::ordered_json results_document(const Discovery& found, const bench::CompilerFlags& flags,
                                        const std::vector<bench::Record>& records,
                                        std::optional<double> load);

/// Prints nothing where other programs left the processors alone.
void print_load_warning(std::optional<double> other_load);

/// That of the worst row, and `bad_input` where none could run.
Status status_of(const std::vector<bench::Record>& records);

}  // namespace crosskern::cli
