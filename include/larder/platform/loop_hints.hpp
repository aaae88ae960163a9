// What the optimiser is told about loops and rare paths.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>

// NOLINTBEGIN(cppcoreguidelines-macro-usage): pragmas and attributes have no other spelling.

// Stands before a host loop whose iterations do not depend on one another. Clang's pragma also
// demands vector code, and warns wherever a kernel cannot have it; Clang tests for overlap instead.
#if defined(__GNUC__) && !defined(__clang__) && !defined(LARDER_DETAIL_CUDA)
#define LARDER_DETAIL_INDEPENDENT _Pragma("GCC ivdep")
#else
#define LARDER_DETAIL_INDEPENDENT
#endif

// Inlines every call that a function makes, since a loop with a call in it is not vectorised.
#define LARDER_DETAIL_FLATTEN __attribute__((flatten))

// Keeps one copy of a rare path, rather than one for each place that may take it.
#define LARDER_DETAIL_OUT_OF_LINE LARDER_FN inline __attribute__((noinline))

// For host code that runs once, such as building a report: it compiles faster without inlining.
#define LARDER_DETAIL_COLD __attribute__((cold))

// NOLINTEND(cppcoreguidelines-macro-usage)

namespace larder::detail {

/// Returns `value`. What follows from the result is worked out here, rather than ahead of a loop
/// and then kept in a register.
template <class T>
  requires(sizeof(T) == sizeof(u32))
LARDER_DETAIL_INLINE T afresh(T value) {
  auto bits = static_cast<u32>(value);
#ifdef LARDER_DETAIL_CUDA_DEVICE
  asm volatile("" : "+r"(bits));
#endif
  return static_cast<T>(bits);
}

} // namespace larder::detail
