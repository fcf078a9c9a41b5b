#include <malloc.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <vector>

#include "service/app/arguments.h"
#include "service/app/program.h"

int main(int argc, char** argv) {
#ifdef __GLIBC__
  // Plans are made and freed on many threads. By default, each thread would keep the memory of its
  // largest plan.
  mallopt(M_ARENA_MAX, 2);
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
  // If our parent ignores this signal, we inherit that, and could not learn how a program has
  // ended.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    const std::vector<std::string> copies = tablegc::TakeArguments({argv, argv + argc});
    std::vector<const char*> arguments;
    arguments.reserve(copies.size());
    for (const std::string& copy : copies) arguments.push_back(copy.c_str());
    return tablegc::RunProgram(argc, arguments.data());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tablegc: %s\n", error.what());
    return 1;
  }
}
