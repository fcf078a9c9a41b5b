#pragma once

#include <string>

#include "tests/bench/workbench.h"

namespace tablegc::bench {

// Recreates scratch.t as a live partitioned table with a default partition and this many daily
// partitions from long ago. tablegc's rule matches the daily partitions, and pg_partman manages
// them too.
void CreatePartitionSet(Workbench& bench, int partitions, const std::string& prefix = "t_");

// This statement makes pg_partman drop the old partitions. Only a superuser can run it.
inline constexpr const char* kPartmanRetention =
    "SELECT partman.drop_partition_time('scratch.t', '1 year', p_keep_table := false)";

}  // namespace tablegc::bench
