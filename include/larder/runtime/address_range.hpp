#pragma once

#include <cstddef>

namespace larder::detail {

/// A reserved range of virtual addresses, of which a growing prefix is backed by memory. On a GPU
/// the destructor waits for the device's work.
class address_range {
public:
  address_range() = default;
  address_range(address_range const&) = delete;
  address_range(address_range&&) = delete;
  address_range& operator=(address_range const&) = delete;
  address_range& operator=(address_range&&) = delete;
  virtual ~address_range() = default;

  /// Aligned to a page.
  [[nodiscard]] virtual std::byte* data() const = 0;

  /// Makes at least the first `bytes` usable, and keeps what they hold. Returns false, and changes
  /// nothing, if the system refuses the memory.
  [[nodiscard]] virtual bool try_back(std::size_t bytes) = 0;
};

} // namespace larder::detail
