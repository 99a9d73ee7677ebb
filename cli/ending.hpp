#pragma once
// How the process ends when a signal or a driver ends it: with no temporary file left, and never
// with the exit status of a wrong result.

#include "cli/command.hpp"

namespace crosskern::cli {

/// Runs a command's `action`. SIGINT, SIGTERM and SIGHUP end the process once its temporary files
/// are gone. So does a driver's own exit() or abort(), with the status of a device's failure. Call
/// it before any thread starts.
Status run_guarded(const Action& action);

/// Runs `action`, within run_guarded(). One of those signals, or a closed pipe, ends the process
/// only once `action` has noticed it and returned. A second signal does not wait for that.
Status run_stoppable(const Action& action);

bool stop_requested();

/// Returns each of those signals once, and otherwise 0. Once this has been called, a second signal
/// too is left to the action, and only a third does not wait.
int take_stop_signal();

}  // namespace crosskern::cli
