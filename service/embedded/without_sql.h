// Test mode runs no SQL, and its tables have no rows. These objects stand in for the parts of the
// Database interface that need SQL or rows. A registry is always in doubt and no archive is ever
// written, so the tables that depend on them stay. There are no signposts, and no owner is ever
// told.
#pragma once

#include "service/core/database/database.h"

namespace tablegc::embedded {

// The objects have no state, and any thread may use them.
Registry& NoRegistry();
ArchiveRecords& NoArchiveRecords();
Dumper& NoDumper();
Signposts& NoSignposts();
NoticeRecords& NoNotices();

}  // namespace tablegc::embedded
