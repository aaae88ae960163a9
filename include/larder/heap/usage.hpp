#pragma once

#include <larder/core/error.hpp>
#include <larder/core/sizes.hpp>
#include <larder/core/version.hpp>
#include <larder/heap/census.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/stats.hpp>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstddef>
#include <fstream>
#include <locale>
#include <ostream>
#include <string>
#include <system_error>
#include <vector>

namespace larder {
namespace detail {

inline constexpr char const* usage_format = "larder-heap";
inline constexpr unsigned usage_format_version = 1;
inline constexpr std::size_t most_usage_cells = 4096;

} // namespace detail

/// A heap's statistics, and how its free memory is broken up. From heap::usage().
struct heap_usage : heap_stats {
  /// The bytes that live blocks take in one part of the heap.
  struct cell {
    std::size_t small_blocks = 0; ///< Those that share a slab.
    std::size_t large_blocks = 0; ///< Those that have whole slabs.
    friend bool operator==(cell const&, cell const&) = default;
  };

  std::size_t largest_block = 0; ///< The largest request that would succeed.
  std::size_t empty_bytes = 0;   ///< In slabs with no live block, which can serve any size.
  std::size_t cell_bytes = 0;
  std::vector<cell> occupancy; ///< By rising address; at most 4096, and the last may be short.

  [[nodiscard]] std::size_t free_bytes() const { return capacity - bytes_in_use; }

  /// The share of the free bytes that the largest block could not use: 0 if they are in one piece.
  [[nodiscard]] double fragmentation() const {
    return free_bytes() == 0
               ? 0
               : 1 - (static_cast<double>(largest_block) / static_cast<double>(free_bytes()));
  }

  /// Writes a file for `larder report`.
  void save(std::string const& path) const {
    std::ofstream out{path};
    out.imbue(std::locale::classic());
    out << R"({"format": ")" << detail::usage_format << R"(", "format_version": )"
        << detail::usage_format_version << R"(, "larder_version": ")" << version << '"';
    auto const number = [&](char const* key, std::size_t value) {
      out << ",\n\"" << key << "\": " << value;
    };
    auto const pairs = [&](char const* key, auto const& list) {
      out << ",\n\"" << key << "\": [";
      char const* separator = "";
      for (auto const& [first, second] : list) {
        out << separator << '[' << first << ',' << second << ']';
        separator = ",";
      }
      out << ']';
    };
    number("capacity", capacity);
    number("failed_allocations", failed_allocations);
    number("largest_failed_request", largest_failed_request);
    number("invalid_frees", invalid_frees);
    number("overruns", overruns);
    number("largest_block", largest_block);
    number("empty_bytes", empty_bytes);
    number("cell_bytes", cell_bytes);
    pairs("live_by_size", live_by_size);
    pairs("occupancy", occupancy);
    if (!(out << "}\n" << std::flush)) {
      throw error("cannot write " + path + ": " + std::generic_category().message(errno));
    }
  }

  friend std::ostream& operator<<(std::ostream& out, heap_usage const& usage) {
    out << "capacity: " << usage.capacity << " bytes\nin use: " << usage.bytes_in_use
        << " bytes in " << usage.live_blocks << " blocks\nfree: " << usage.free_bytes()
        << " bytes, " << usage.empty_bytes
        << " of them in empty slabs\nlargest block that fits: " << usage.largest_block
        << " bytes\nfragmentation: " << std::lround(100 * usage.fragmentation())
        << "%\nfailed allocations: " << usage.failed_allocations << '\n';
    if (usage.invalid_frees != 0 || usage.overruns != 0) {
      out << "invalid frees: " << usage.invalid_frees << "\noverruns: " << usage.overruns << '\n';
    }
    for (auto const& [bytes, blocks] : usage.live_by_size) {
      out << "blocks of " << bytes << " bytes: " << blocks << '\n';
    }
    return out;
  }
};

namespace detail {

/// `overhead` is what a guard adds to each request.
inline heap_usage measure_usage(device& home, heap_layout const& heap, std::size_t overhead) {
  std::vector<slab_state> const states = read_states(home, heap);
  heap_usage usage;
  static_cast<heap_stats&>(usage) = take_census(home, heap, states);
  std::size_t const slabs_per_cell = divide_up(states.size(), most_usage_cells);
  usage.cell_bytes = slabs_per_cell * heap.slab_bytes;
  usage.occupancy.resize(divide_up(states.size(), slabs_per_cell));

  std::size_t largest = overhead;
  for (std::size_t const gap : find_gaps(states)) {
    usage.empty_bytes += gap * heap.slab_bytes;
    largest = std::max(largest, gap * heap.slab_bytes);
  }
  for (std::size_t slab = 0; slab != states.size(); ++slab) {
    slab_state const state = states[slab];
    heap_usage::cell& part = usage.occupancy[slab / slabs_per_cell];
    if (state.is_run()) {
      part.large_blocks += heap.slab_bytes;
    } else if (!state.is_empty()) {
      std::size_t const each = std::size_t{state.size()} * unit_bytes;
      part.small_blocks += each * (state.capacity() - state.room());
      largest = std::max(largest, state.room() != 0 ? each : 0);
    }
  }
  usage.largest_block = largest - overhead;
  return usage;
}

} // namespace detail
} // namespace larder
