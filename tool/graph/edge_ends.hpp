// What every way of building a graph does with a list of edges.
#pragma once

#include "tool/graph/graph_file.hpp"

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/platform/lanes.hpp>
#include <larder/pointer.hpp>

#include <cstddef>

namespace larder::tool {

using detail::u32;
using detail::u64;

/// Each edge twice, as seen from either end. Files are often sorted, so like ends stand together.
struct edge_ends {
  edge const* edges;
  std::size_t edge_count;

  [[nodiscard]] LARDER_FN std::size_t size() const { return 2 * edge_count; }

  LARDER_DETAIL_INLINE edge operator[](std::size_t index) const {
    bool const reversed = index >= edge_count;
    edge const both = edges[reversed ? index - edge_count : index];
    return reversed ? edge{both.to, both.from} : both;
  }
};

/// Adds `step` to a counter, and returns its value before. Lanes that pass the same key must mean
/// the same counter, and share an atomic operation.
LARDER_DETAIL_INLINE u32 count_at(u32 key, u32& counter, u32 step) {
  detail::converged_lanes const lanes{};
  auto const peers = detail::match(lanes, key);
  u32 const rank = detail::rank_in(lanes, peers);
  u32 before = 0;
  if (rank == 0) {
    before = atomic_ref{counter}.fetch_add(step * detail::count_bits(peers));
  }
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): static on some back ends.
  return lanes.shuffle(before, detail::lowest_bit(peers)) + (rank * step);
}

} // namespace larder::tool
