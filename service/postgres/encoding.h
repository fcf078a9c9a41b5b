#pragma once

#include <memory>
#include <string>
#include <string_view>

struct UConverter;

namespace tablegc::postgres {

// Converts text for a database that is not in UTF-8. The server could do that, but it fails a whole
// query for one character that it cannot convert. For one thread at a time.
class Encoding {
 public:
  // `name` is PostgreSQL's name for the encoding. Returns null if the encoding is unknown.
  // SQL_ASCII is treated as UTF-8.
  static std::unique_ptr<Encoding> Named(const std::string& name);
  ~Encoding();

  // A character that the database lacks becomes an escape such as {U+2013}.
  std::string ToServer(std::string_view utf8) const;
  // Bytes that are not valid become U+FFFD.
  std::string FromServer(std::string_view bytes) const;

 private:
  explicit Encoding(UConverter* converter) : converter_(converter) {}

  UConverter* const converter_;
};

}  // namespace tablegc::postgres
