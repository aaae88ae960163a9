// Every tuned constant of the heap. None affects correctness.
//
// Names such as `mixed` and `medium` are workloads of docs/performance.md, and the figures are for
// a GPU of the H100's generation. A constant with no figure was chosen by reasoning, and other
// values have not been measured.
#pragma once

#include <larder/core/sizes.hpp>

namespace larder::detail::tuning {

// Slots.

/// When the lanes of a call ask for different sizes, those are rounded up to 2^this sizes for each
/// doubling, which wastes a tenth of the memory.
inline constexpr u32 shared_size_bits = 2;

/// Small sizes in such a call are rounded more coarsely: to a step of at most the call's mean size
/// divided by this. With 8, `mixed` takes a third longer.
inline constexpr u32 shared_step_of_mean = 4;

/// The attempts that a lane makes at a bitmap before it takes its warp to the slow path. With 4,
/// `steady-96` takes a twentieth longer.
inline constexpr u32 quick_hunts = 6;

/// At most so many neighbouring dense warps share a hint. With 32, the first launch of blocks of 64
/// to 256 bytes takes a fifth longer, and temporaries of 96 to 256 up to 85% longer. But
/// temporaries of 48 bytes, and a repeated launch of 160 to 256, are up to 30% faster.
inline constexpr u32 dense_neighbours = 16;

/// The same for other warps. With 16, `mixed` takes a twelfth longer; 4 gains nothing.
inline constexpr u32 other_neighbours = 8;

/// A class whose warps are not dense may have this many hints for each slab that all of a GPU's
/// threads would fill at once. With 2, `burst-16` takes a quarter longer; 64 gains nothing.
inline constexpr u32 hints_for_each_slab_in_flight = 8;

/// A class whose warps are sparse has at most one hint for every 2^this slabs of the heap.
inline constexpr u32 sparse_hint_shift = 3;

/// The same for mixed warps. With 3, random lifetimes give nulls in a heap that is 70% full; with
/// 7, `steady` takes a tenth longer.
inline constexpr u32 mixed_hint_shift = 6;

/// The same while mixed calls have used only a few sizes. With 6, `nodes` takes three times as long
/// in 130% of its peak, and two thirds longer in a heap of 1 GiB.
inline constexpr u32 few_mixed_hint_shift = 4;

/// So many sizes are few. With 6, `append` gets nulls in 111% of its peak.
inline constexpr u32 few_mixed_sizes = 4;

/// Empty slabs are scarce below the highest 1/this of the heap. With 2, `drift` is 5% faster, but a
/// sparse launch may spread over half the heap.
inline constexpr u32 speed_share = 4;

/// A heap is tight once its empty slabs lie within so many eighths of the heap above its pages.
/// With 0, `steady` takes over twice as long in 150% of its peak. With 2 it is a third faster in
/// 200%, but `medium` may get nulls in 125%.
inline constexpr u32 tight_slab_eighths = 3;

/// A leader makes this many attempts before it opens a scarce slab anyway. With 3, the
/// slots of `medium` leave its pages too few slabs in a tight heap.
inline constexpr u32 thrifty_attempts = 8;

/// A hint moves on from a slab with holes once only 1/this of its slots are left free. In a model
/// of lock-step warps that saves `steady` a tenth of its trips to memory; 8 does as well.
inline constexpr u32 nearly_full_share = 16;

/// After this many attempts, a leader skips the roomy slabs, which other warps are taking.
inline constexpr u32 roomy_attempts = 3;

/// A leader picks an empty slab from a window of so many for each hint that may be seeking one too.
/// With 4, `varied` takes a fifteenth longer.
inline constexpr u32 window_for_each_rival = 64;

/// The same on a CPU, whose threads seldom seek at once. A wide window would touch more huge pages.
inline constexpr u32 window_for_each_cpu_rival = 4;

/// That window is at most 1/this of the heap. 4 gains little.
inline constexpr u32 empty_window_share = 8;

// The caches of CPU threads.

/// A cache holds at most 1/this of a slab for each size.
inline constexpr u32 cached_share_of_slab = 16;

/// A heap has one cache for every so many bytes. The caches add a sixtieth to its memory.
inline constexpr std::size_t bytes_for_each_cache = 4 * mib;

/// The limit on a heap's caches, since a request that fails looks at each.
inline constexpr std::size_t most_caches = 256;

// Pages.

/// Callers look for gaps, before they draw tickets, once the gaps exceed 1/this of the live pages.
inline constexpr u32 tolerated_gap_share = 16;

/// Fresh pages are ample while the cursor is within so many eighths of the heap. With 5, `medium`
/// takes a third longer.
inline constexpr u32 ample_page_eighths = 7;

/// Past so many eighths of a heap that is under half full, a caller makes several glances.
inline constexpr u32 frugal_page_eighths = 5;

/// It makes so many. With 1, `medium` takes three times as long in 200% of its peak.
inline constexpr u32 frugal_glances = 4;

/// The regions of 512 pages that a glance reads. 4 gains nothing.
inline constexpr u32 glance_regions = 2;

/// The probes that a caller makes before it draws a ticket. With 8, `medium` takes a third longer
/// in 150% of its peak; 32 gain nothing.
inline constexpr u32 gap_probes = 16;

/// A probe looks in a part of the heap that would hold at least so many of its blocks. In a
/// model of lock-step warps, 16 gives `medium` nulls in 125% of its peak, but is a quarter faster
/// there.
inline constexpr u32 probe_window_blocks = 64;

/// The tickets that a caller tries as they are, before it searches from one.
inline constexpr u32 ticket_tries = 4;

/// The cursor starts again from the bottom once it is this many times the live pages.
inline constexpr u32 rewind_ratio = 4;

// Guests.

/// A request for a guest tries this many places in one slab, since other threads may take them.
inline constexpr u32 guest_tries = 8;

/// A request for a guest fails after this many setbacks: slabs that it lost to other threads.
inline constexpr u32 guest_setbacks = 256;

/// After this many setbacks, a request prefers slabs that have not been surveyed. In a model of
/// lock-step warps that halves the most setbacks; with 2, ordinary guests take twice as long.
inline constexpr u32 setbacks_in_a_crowd = 8;

/// The limit on setbacks in a shortage, which is while guests of a similar size are failing. It
/// makes a flood of requests on a full heap over five times as quick.
inline constexpr u32 setbacks_in_a_shortage = 2;

/// A shortage ends once this many guests in a row have found room.
inline constexpr u32 shortage_level = 16;

/// Compaction picks slabs while the others have this many free bytes for each that has to move.
inline constexpr u32 room_for_each_moved_byte = 2;

} // namespace larder::detail::tuning
