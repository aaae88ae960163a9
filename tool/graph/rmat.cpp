#include "tool/graph/rmat.hpp"

#include "tool/graph/mix.hpp"

#include <larder/cpu.hpp>

#include <cstdint>

namespace larder::tool {
namespace {

/// Each edge has a SplitMix64 sequence of its own, so they can be drawn in any order.
class rmat_draw {
public:
  rmat_draw(unsigned scale, std::size_t index) : scale_(scale), state_(mix(seed + index)) {}

  edge next_edge() {
    edge cell = next_cell();
    while (cell.from == cell.to) {
      cell = next_cell();
    }
    return {scrambled(cell.from), scrambled(cell.to)};
  }

private:
  static constexpr std::uint64_t seed = 1;

  /// Descends through the adjacency matrix, into its quadrants with 57, 19, 19 and 5 percent.
  edge next_cell() {
    edge cell{0, 0};
    for (unsigned level = 0; level < scale_; level += 4) {
      state_ += 0x9E3779B97F4A7C15U;
      std::uint64_t const random = mix(state_);
      for (unsigned shift = 0; shift != 64; shift += 16) {
        auto const chance = static_cast<std::uint16_t>(random >> shift);
        auto const past = [&](unsigned percent) {
          return chance >= 65536 * percent / 100 ? 1U : 0U;
        };
        cell = {(2 * cell.from) + past(76), (2 * cell.to) + (past(57) ^ past(76) ^ past(95))};
      }
    }
    return {cell.from & mask(), cell.to & mask()};
  }

  /// A permutation, or the hubs would be the vertices with the fewest bits set.
  [[nodiscard]] std::uint32_t scrambled(std::uint32_t vertex) const {
    vertex = ((vertex + 1) * 0x9E3779B9U) & mask();
    return ((vertex ^ (vertex >> ((scale_ + 1) / 2))) * 0x85EBCA6BU) & mask();
  }

  [[nodiscard]] std::uint32_t mask() const { return (1U << scale_) - 1; }

  unsigned scale_;
  std::uint64_t state_;
};

} // namespace

graph_file generate_rmat(unsigned scale) {
  graph_file graph;
  graph.vertices = graph.numbered = 1U << scale;
  graph.edges.resize(rmat_edges(scale));
  edge* const edges = graph.edges.data();
  for_each(cpu_queue{}, graph.edges.size(),
           [=](std::size_t i) { edges[i] = rmat_draw{scale, i}.next_edge(); });
  return graph;
}

} // namespace larder::tool
