#pragma once

#include <malloc.h>

namespace tablegc {

// Returns freed memory to the operating system. glibc keeps freed memory in the arena of the thread
// that allocated it, where a survey on another thread cannot reuse it.
inline void ReturnFreeMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace tablegc
