#pragma once

#include <string>

namespace tablegc::testing {

// Puts a directory and its contents on a small tmpfs. Only this thread and the processes that it
// starts from now on see the mount. The mount disappears when they have all ended.
class SmallDisk {
 public:
  // Needs root with CAP_SYS_ADMIN, or else user namespaces and a process of one thread.
  explicit SmallDisk(std::string directory);
  ~SmallDisk();
  SmallDisk(const SmallDisk&) = delete;
  SmallDisk& operator=(const SmallDisk&) = delete;

  // Takes all the space that is free now.
  void Fill() const;
  void Free() const;

 private:
  const std::string directory_;
};

}  // namespace tablegc::testing
