#pragma once

#include <memory>
#include <optional>

namespace tablegc {

// Like std::optional, but for a value that is usually absent. The value lives on the heap, so an
// empty box is only as large as a pointer.
template <typename T>
class Boxed {
 public:
  Boxed() = default;
  // NOLINTBEGIN(google-explicit-constructor): as std::optional's.
  Boxed(std::nullopt_t /*none*/) {}
  Boxed(const T& value) : value_(std::make_unique<T>(value)) {}
  // NOLINTEND(google-explicit-constructor)
  Boxed(const Boxed& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    value_.swap(other.value_);
    return *this;
  }

  explicit operator bool() const { return value_ != nullptr; }
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }

  // Makes a value if there is none.
  T& Ensure() { return value_ ? *value_ : *(value_ = std::make_unique<T>()); }

  friend bool operator==(const Boxed& a, const Boxed& b) { return a && b ? *a == *b : !a && !b; }

 private:
  std::unique_ptr<T> value_;
};

}  // namespace tablegc
