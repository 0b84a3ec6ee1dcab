#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace ocltune {

/// Data that never change. Copies refer to the same memory, and so can other processes of this
/// host.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::string content);
  Bytes(const char* text) : Bytes(std::string(text)) {}

  /// Where `content` is large, the copy lies in memory that other processes can map.
  /// Throws Error if there is no room for it.
  static Bytes shared_copy(std::string_view content);
  /// Maps all of another process's location().
  static Bytes from_location(const std::string& location);

  /// These very bytes if other processes can map them already, and otherwise a shared_copy().
  Bytes shared() const { return location_.empty() ? shared_copy(view_) : *this; }
  /// The last `count` bytes, in the same memory.
  Bytes last(std::size_t count) const;
  /// A file that ends with the content, which other processes can open while this object or a copy
  /// of it lives. Empty if they cannot.
  const std::string& location() const { return location_; }
  /// For bytes that are bound for another host, where the path means nothing.
  void forget_location() { location_.clear(); }

  std::string_view view() const { return view_; }
  operator std::string_view() const { return view_; }
  const char* data() const { return view_.data(); }
  std::size_t size() const { return view_.size(); }
  friend bool operator==(const Bytes& left, const Bytes& right) {
    return left.view_ == right.view_;
  }

 private:
  /// Takes over the descriptor.
  static Bytes mapped(int descriptor);

  std::shared_ptr<const void> owner_;
  std::string_view view_;
  std::string location_;
};

using NamedBytes = std::map<std::string, Bytes>;

}  // namespace ocltune
