// What a process has used, from /proc.
#pragma once

#include <sys/types.h>

#include <string>

namespace tablegc::bench {

// Returns the processor time of the process's threads and of the children that it has waited for,
// or 0 if the process no longer exists.
double ProcessorSeconds(pid_t pid);
// Like ProcessorSeconds(), but adds the time of the children that are still running.
double FamilyProcessorSeconds(pid_t pid);

// Returns the process's resident memory. `field` is VmRSS for the present size, or VmHWM for the
// peak.
double Mebibytes(pid_t pid, const std::string& field);

}  // namespace tablegc::bench
