#pragma once

#include <larder/core/config.hpp>

#include <cstdint>

namespace larder::tool {

/// SplitMix64's output function: one to one, and each bit of `value` changes half of the result.
LARDER_FN constexpr std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9U;
  value = (value ^ (value >> 27U)) * 0x94D049BB133111EBU;
  return value ^ (value >> 31U);
}

} // namespace larder::tool
