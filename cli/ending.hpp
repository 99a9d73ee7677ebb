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

/// The signal that asked for that, unless the terminal sent it, and so to our children too. Else 0.
int signal_for_children();

}  // namespace crosskern::cli
