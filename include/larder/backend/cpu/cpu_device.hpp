#pragma once

#include <larder/backend/cpu/cpu_address_range.hpp>
#include <larder/backend/cpu/host_machine.hpp>
#include <larder/backend/cpu/team_runner.hpp>
#include <larder/backend/cpu/thread_pool.hpp>
#include <larder/core/sizes.hpp>
#include <larder/platform/host_thread.hpp>
#include <larder/runtime/device.hpp>

#include <sys/mman.h>

#include <atomic>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <vector>

namespace larder::detail {

/// The CPU's device, on which every call is synchronous.
class cpu_device final : public device {
public:
  static constexpr std::size_t shared_memory = 256 * kib;
  static constexpr unsigned max_team_size = 256;

  explicit cpu_device(unsigned threads) : pool_(threads), runners_(pool_.size()) {}

  [[nodiscard]] device_limits limits() const override {
    return {.backend = "cpu",
            .name = proc_field("/proc/cpuinfo", "model name").value_or("CPU"),
            .total_memory = host_total_memory(),
            .free_memory = host_free_memory(),
            .largest_buffer = usable_memory_,
            .shared_memory = shared_memory,
            .cache = cache_bytes(),
            .lanes = 1,
            .compute_units = pool_.size(),
            .max_team_size = max_team_size};
  }

  /// The size of the last level of cache; 0 if unknown.
  [[nodiscard]] static std::size_t cache_bytes() {
    static std::size_t const bytes = // Read once, since a virtual machine traps the query.
        larger(system_value(_SC_LEVEL2_CACHE_SIZE), system_value(_SC_LEVEL3_CACHE_SIZE));
    return bytes;
  }

  [[nodiscard]] bool is_host() const override { return true; }

  void wait() override {
    pool_.between_jobs([] {});
  }

  void between_launches(std::function<void()> const& work) override { pool_.between_jobs(work); }

  // Large allocations are mapped, so that a page costs nothing until it is touched. Small ones come
  // from operator new, where AddressSanitizer guards them.
  [[nodiscard]] void* try_allocate(std::size_t bytes) override {
    if (bytes > usable_memory_) {
      return nullptr;
    }
    if (bytes < mapped_from) {
      return ::operator new(bytes, std::align_val_t{alignment}, std::nothrow);
    }
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? nullptr : memory;
  }

  void deallocate(void* memory, std::size_t bytes) noexcept override {
    wait();
    if (bytes < mapped_from) {
      ::operator delete(memory, std::align_val_t{alignment});
    } else {
      munmap(memory, bytes);
    }
  }

  [[nodiscard]] std::unique_ptr<address_range> reserve(std::size_t bytes) override {
    return std::make_unique<cpu_address_range>(bytes);
  }

  void fill(void* memory, std::uint8_t value, std::size_t bytes) override {
    pool_.between_jobs([&] { std::memset(memory, value, bytes); });
  }

  // Zeroes a large range with MADV_DONTNEED, which does not fault in pages that were never used.
  void zero_own(void* memory, std::size_t bytes) override {
    std::size_t const page = host_page_bytes();
    bool const droppable =
        bytes >= mapped_from && reinterpret_cast<std::uintptr_t>(memory) % page == 0;
    std::size_t const whole_pages = bytes / page * page;
    pool_.between_jobs([&] {
      std::size_t const dropped =
          droppable && madvise(memory, whole_pages, MADV_DONTNEED) == 0 ? whole_pages : 0;
      std::memset(static_cast<std::byte*>(memory) + dropped, 0, bytes - dropped);
    });
  }

  // The system may ignore this advice, which changes no contents.
  void prefer_large_pages(void* memory, std::size_t bytes) override {
    madvise(memory, bytes, MADV_HUGEPAGE);
  }

  void copy(void* to, void const* from, std::size_t bytes) override {
    pool_.between_jobs([&] { std::memcpy(to, from, bytes); });
  }

  // Reads each word atomically, since other queues and plain threads keep running. Their atomic
  // updates would race with a memcpy, which may also read one word in two parts.
  void read_atomic_words(void* to, void const* from, std::size_t bytes) override {
    pool_.between_jobs([&] {
      if ((reinterpret_cast<std::uintptr_t>(from) | bytes) % sizeof(u64) == 0) {
        load_each<u64>(to, from, bytes);
      } else {
        load_each<u32>(to, from, bytes);
      }
    });
  }

  [[nodiscard]] double time(std::function<void()> const& issue) override {
    auto const start = std::chrono::steady_clock::now();
    issue();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  template <std::invocable<std::size_t> Kernel>
  void launch(std::size_t count, Kernel const& kernel) {
    // Many more chunks than threads, so that uneven work evens out.
    std::size_t const chunk = divide_up(count, std::size_t{64} * pool_.size());
    std::size_t const chunks = divide_up(count, chunk);
    std::atomic<std::size_t> next{0};
    pool_.run([&](unsigned /*worker*/) {
      kernel_scope const scope{__builtin_frame_address(0)};
      for (std::size_t taken = 0;
           (taken = next.fetch_add(1, std::memory_order_relaxed)) < chunks;) {
        std::size_t const first = taken * chunk;
        run_range(kernel, first, first + smaller(chunk, count - first));
      }
    });
  }

  [[nodiscard]] thread_pool& pool() { return pool_; }

  /// The team runner of one worker. Only that worker may use it, and only during a job.
  [[nodiscard]] team_runner& runner(unsigned worker) { return runners_[worker]; }

private:
  static constexpr std::size_t mapped_from = mib;

  template <std::unsigned_integral Word>
  static void load_each(void* to, void const* from, std::size_t bytes) {
    for (std::size_t i = 0; i != bytes / sizeof(Word); ++i) {
      Word const word = __atomic_load_n(static_cast<Word const*>(from) + i, __ATOMIC_RELAXED);
      std::memcpy(static_cast<std::byte*>(to) + (i * sizeof word), &word, sizeof word);
    }
  }

  // Takes the kernel by value, so the optimiser knows that no store changes its captures.
  template <std::invocable<std::size_t> Kernel>
  static void run_range(Kernel kernel, std::size_t first, std::size_t end) {
    for (std::size_t i = first; i != end; ++i) {
      kernel(i);
    }
  }

  std::size_t usable_memory_ = host_usable_memory();
  thread_pool pool_;
  std::vector<team_runner> runners_;
};

} // namespace larder::detail
