// The words of a heap that do not depend on its size.
#pragma once

#include <larder/core/sizes.hpp>
#include <larder/heap/detail/format/thread_cache.hpp>

namespace larder::detail {

/// Atomic operations on one cache line are serialised, so each busy word has a line to itself.
inline constexpr u32 cache_line = 128;

/// Counts failures. There are several copies, so that a flood of failures does not contend for one.
/// Any thread may update them. Only the host reads the totals, so they need no ordering.
struct alignas(cache_line) heap_counters {
  static constexpr u32 copies = 32;
  u64 failed_allocations;
  u64 largest_failed_request;

  // For checked builds, in the first copy alone. Whoever changes the kind from 0 writes the rest.
  u64 invalid_frees;
  u64 overruns;
  u32 fault_kind;
  u32 fault_thread;
  void const* fault_address;
};

/// Steers concurrent requests for pages apart; see device/page_advice.hpp. All is counted in pages.
/// Any thread may update it. It only suggests places, so it needs no ordering.
struct page_advice {
  static constexpr u64 one_caller = u64{1} << 44U;

  /// The pages that are live or being asked for, plus one_caller for each call that is asking.
  alignas(cache_line) u64 demand;
  /// Where the next ticket starts.
  alignas(cache_line) u32 cursor;
  /// How far the cursor had come when it was last moved back.
  u32 extent;
};

struct heap_header {
  heap_counters counters[heap_counters::copies]; // NOLINT(*-avoid-c-arrays): for kernels.
  page_advice pages;
  /// For each doubling of a guest's size: not zero if such guests have lately found no room. A
  /// failure raises it, and each success lowers it by one. It only limits retries, so it needs no
  /// ordering, and updates may be lost.
  alignas(cache_line) u32 shortages[32]; // NOLINT(*-avoid-c-arrays): for kernels.
  /// A level above the roots of the classes' sets, so that one load shows that no class has room.
  /// It follows the protocol of device/slab_sets.hpp.
  alignas(cache_line) u64 directory;
  /// A bit for each gap_class of slot for which a call of mixed sizes has opened a slab. Any thread
  /// may set one, and only a reset clears them. It only limits hints, so it needs no ordering.
  alignas(cache_line) u64 mixed_sizes;
  /// The host writes it after each reset.
  alignas(cache_line) thread_caches caches;
};

/// What a reset leaves as it is. Only the host writes it.
struct alignas(cache_line) heap_constants {
  /// The slabs of a growing heap that have no memory yet. grow lowers it last, once the memory and
  /// its metadata are ready.
  u32 absent_slabs;
};

} // namespace larder::detail
