#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>

namespace larder::detail {

/// The word that says who owns a slab. It is the only authority: hints and sets merely point to it.
///
///     63    60 59        41 40         23 22          0
///     | frees |    size    |  capacity   |    count    |
///
///     capacity  size   count       the slab is
///     0         0      any         empty
///     > 0       > 0    0           empty, and keeps its format until another class takes it
///     > 0       > 0    > 0         `capacity` slots of `size` units, `count` of them reserved
///     0         n + 1  any         the first of a run of n slabs
///     0         1      any         a later slab of a run
///
/// Anyone may add to `count`, in any state, and takes back what the format does not cover. So the
/// count may be too high for a moment, but is never too low, and a slot is granted only while
/// count < capacity. Size and capacity change only by compare-and-swap from an empty state, or by
/// the owner of a run. `frees` wraps, and is only advice: 0 suggests that no slot has been freed.
struct slab_state {
  static constexpr u32 capacity_shift = 23;
  static constexpr u32 size_shift = 41;
  static constexpr u32 frees_shift = 60;
  static constexpr u64 one_free = u64{1} << frees_shift;
  static constexpr u64 frees_mask = 0 - one_free;
  static constexpr u64 size_mask = one_free - (u64{1} << size_shift);

  u64 word = 0;

  LARDER_FN static constexpr slab_state of_slots(u32 size, u32 capacity) {
    return {(u64{size} << size_shift) | (u64{capacity} << capacity_shift)};
  }
  LARDER_FN static constexpr slab_state run_head(u32 length) { return of_slots(length + 1, 0); }
  LARDER_FN static constexpr slab_state run_tail() { return of_slots(1, 0); }

  [[nodiscard]] LARDER_FN constexpr u32 count() const { return field(0, capacity_shift); }
  [[nodiscard]] LARDER_FN constexpr u32 capacity() const {
    return field(capacity_shift, size_shift);
  }
  [[nodiscard]] LARDER_FN constexpr u32 size() const { return field(size_shift, frees_shift); }
  [[nodiscard]] LARDER_FN constexpr bool has_freed() const { return word >= one_free; }

  [[nodiscard]] LARDER_FN constexpr bool has_format_of(slab_state other) const {
    return ((word ^ other.word) & ~frees_mask) >> capacity_shift == 0;
  }

  [[nodiscard]] LARDER_FN constexpr bool is_empty() const {
    return capacity() == 0 ? size() == 0 : count() == 0;
  }
  [[nodiscard]] LARDER_FN constexpr bool is_run() const { return capacity() == 0 && size() != 0; }

  /// Of a run: its slabs if this is the first, else 0.
  [[nodiscard]] LARDER_FN constexpr u32 run_length() const { return size() - 1; }

  [[nodiscard]] LARDER_FN constexpr u32 room() const {
    return capacity() - smaller(count(), capacity());
  }

  /// At least a quarter is free, which makes the slab a better choice than an empty one.
  [[nodiscard]] LARDER_FN constexpr bool is_roomy() const { return count() <= roomy_count(); }
  [[nodiscard]] LARDER_FN constexpr u32 roomy_count() const { return 3 * capacity() / 4; }

private:
  [[nodiscard]] LARDER_FN constexpr u32 field(u32 from, u32 to) const {
    return static_cast<u32>(word >> from) & ((1U << (to - from)) - 1);
  }
};

} // namespace larder::detail
