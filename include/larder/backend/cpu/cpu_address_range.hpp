#pragma once

#include <larder/core/error.hpp>
#include <larder/runtime/address_range.hpp>

#include <sys/mman.h>

#include <cstddef>
#include <string>

namespace larder::detail {

class cpu_address_range final : public address_range {
public:
  explicit cpu_address_range(std::size_t bytes)
      : start_(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
        bytes_(bytes) {
    if (start_ == MAP_FAILED) {
      throw out_of_memory("cannot reserve " + std::to_string(bytes) +
                          " bytes of addresses; ask for a lower maximum, or raise `ulimit -v`");
    }
  }
  cpu_address_range(cpu_address_range const&) = delete;
  cpu_address_range(cpu_address_range&&) = delete;
  cpu_address_range& operator=(cpu_address_range const&) = delete;
  cpu_address_range& operator=(cpu_address_range&&) = delete;
  ~cpu_address_range() override { munmap(start_, bytes_); }

  [[nodiscard]] std::byte* data() const override { return static_cast<std::byte*>(start_); }

  [[nodiscard]] bool try_back(std::size_t bytes) override {
    return mprotect(start_, bytes, PROT_READ | PROT_WRITE) == 0;
  }

private:
  void* start_;
  std::size_t bytes_;
};

} // namespace larder::detail
