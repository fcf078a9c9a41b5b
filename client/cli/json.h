// The JSON that --json prints. Every result is one JSON value, on one line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace tablegc::cli {

// Writes one JSON value, and puts in the commas. The caller closes what it opens.
//
// Messages follow protobuf's mapping, with the field names of the .proto files, with defaults
// included, and with 64-bit integers as numbers.
class JsonWriter {
 public:
  JsonWriter& BeginObject() { return Open('{'); }
  JsonWriter& EndObject() { return Close('}'); }
  JsonWriter& BeginArray() { return Open('['); }
  JsonWriter& EndArray() { return Close(']'); }

  JsonWriter& Key(std::string_view name);
  JsonWriter& String(std::string_view text);
  JsonWriter& Number(int64_t number);
  JsonWriter& Bool(bool value);
  JsonWriter& Object(const google::protobuf::Message& message);
  // Adds the message's fields to the object that is open.
  JsonWriter& Fields(const google::protobuf::Message& message);

  // Prints what has been written so far on standard output. Nothing is printed before this call.
  void Flush();

 private:
  JsonWriter& Open(char bracket);
  JsonWriter& Close(char bracket);
  std::string& BeginValue();

  std::string unprinted_;
  bool needs_comma_ = false;
};

}  // namespace tablegc::cli
