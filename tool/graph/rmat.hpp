// A generated power-law graph: R-MAT, with the parameters of the Graph 500 benchmark.
#pragma once

#include "tool/graph/graph_file.hpp"

#include <cstddef>

namespace larder::tool {

inline constexpr unsigned max_rmat_scale = 26;

constexpr std::size_t rmat_edges(unsigned scale) { return std::size_t{16} << scale; }

static_assert(rmat_edges(max_rmat_scale) <= max_edges);

/// 2^scale vertices and rmat_edges(scale) edges, repeats included, for a scale of at least 1. The
/// seed is fixed, and neither the machine nor its number of threads changes the result.
graph_file generate_rmat(unsigned scale);

} // namespace larder::tool
