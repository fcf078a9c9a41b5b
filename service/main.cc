#include <malloc.h>

#include <cstdio>
#include <exception>

#include "service/app/program.h"

int main(int argc, char** argv) {
#ifdef __GLIBC__
  // Plans are made and freed on many threads. By default, each thread would keep the memory of its
  // largest plan.
  mallopt(M_ARENA_MAX, 2);
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
  try {
    return tablegc::RunProgram(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tablegc: %s\n", error.what());
    return 1;
  }
}
