// Bit operations for kernels, where nvcc cannot call those of <bit>.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/kernel_std.hpp>
#include <larder/core/sizes.hpp>

namespace larder::detail {

template <class T>
concept bit_word = std::unsigned_integral<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <bit_word T> inline constexpr u32 bits_in = 8 * sizeof(T);

template <bit_word T> LARDER_DETAIL_INLINE u32 count_bits(T word) {
#ifdef LARDER_DETAIL_CUDA_DEVICE
  return sizeof(T) == 4 ? __popc(static_cast<u32>(word)) : __popcll(word);
#else
  return static_cast<u32>(sizeof(T) == 4 ? __builtin_popcount(static_cast<u32>(word))
                                         : __builtin_popcountll(word));
#endif
}

/// The position of the lowest set bit of a word that is not zero.
template <bit_word T> LARDER_DETAIL_INLINE u32 lowest_bit(T word) {
#ifdef LARDER_DETAIL_CUDA_DEVICE
  return (sizeof(T) == 4 ? __ffs(static_cast<int>(word)) : __ffsll(static_cast<long long>(word))) -
         1;
#else
  return static_cast<u32>(sizeof(T) == 4 ? __builtin_ctz(static_cast<u32>(word))
                                         : __builtin_ctzll(word));
#endif
}

/// The position of the highest set bit of a word that is not zero.
template <bit_word T> LARDER_DETAIL_INLINE u32 highest_bit(T word) {
#ifdef LARDER_DETAIL_CUDA_DEVICE
  u32 position;
  if constexpr (sizeof(T) == 4) {
    asm("bfind.u32 %0, %1;" : "=r"(position) : "r"(word));
  } else {
    asm("bfind.u64 %0, %1;" : "=r"(position) : "l"(word));
  }
  return position;
#else
  return static_cast<u32>(sizeof(T) == 4 ? 31 - __builtin_clz(static_cast<u32>(word))
                                         : 63 - __builtin_clzll(word));
#endif
}

/// One more than the position of the highest set bit; 0 for 0.
template <bit_word T> LARDER_DETAIL_INLINE u32 bit_width(T word) {
  return word == 0 ? 0 : highest_bit(word) + 1;
}

/// How many clear bits lie below the lowest set one; all of them for 0.
template <bit_word T> LARDER_DETAIL_INLINE u32 low_zeros(T word) {
  return word == 0 ? bits_in<T> : lowest_bit(word);
}

/// A word with its lowest `count` bits set; all of them if it has no more.
template <bit_word T> LARDER_DETAIL_INLINE T low_bits(u32 count) {
#ifdef LARDER_DETAIL_CUDA_DEVICE
  if constexpr (sizeof(T) == 4) {
    return __funnelshift_lc(~0U, 0, count);
  } else {
    u64 high; // Unlike C++, PTX defines a shift by more than the word's width.
    asm("shl.b64 %0, -1, %1;" : "=l"(high) : "r"(count));
    return ~high;
  }
#else
  return count >= bits_in<T> ? ~T{0} : (T{1} << count) - 1;
#endif
}

/// The bit for an index, within its word of an array of words.
LARDER_FN constexpr u64 bit_of(u32 index) { return u64{1} << (index % 64); }

/// Of the bits [first, end) in an array of words, those in word `index`.
template <bit_word T = u64> LARDER_DETAIL_INLINE T bits_within(u32 index, u32 first, u32 end) {
  u32 const base = bits_in<T> * index;
  return low_bits<T>(end - smaller(end, base)) & ~low_bits<T>(first - smaller(first, base));
}

/// The position of set bit number `n`, counted from 0 at the low end. n < count_bits(word).
template <bit_word T> LARDER_DETAIL_INLINE u32 nth_bit(T word, u32 n) {
  if constexpr (sizeof(T) == 8) {
    u32 const in_low = count_bits(static_cast<u32>(word));
    bool const high = n >= in_low;
    return (high ? 32 : 0) +
           nth_bit(static_cast<u32>(high ? word >> 32U : word), high ? n - in_low : n);
  } else {
    u32 position = 0;
    for (u32 width = 16; width != 0; width /= 2) {
      if (count_bits(word & ((1U << (position + width)) - 1)) <= n) {
        position += width;
      }
    }
    return position;
  }
}

/// The position of a set bit, in a word that is not zero. The low six bits of `random` choose it.
LARDER_DETAIL_INLINE u32 some_bit(u64 word, u32 random) {
  auto const low = static_cast<u32>(word);
  auto const high = static_cast<u32>(word >> 32U);
  bool const is_high = low == 0 || (high != 0 && (random & 32U) != 0);
  u32 const half = is_high ? high : low;
  u32 const rotated = (half << (random % 32)) | (half >> ((0 - random) % 32));
  return (is_high ? 32 : 0) + ((highest_bit(rotated) - random) % 32);
}

/// (a | b) & mask. In a chain of these, nvcc would mask each operand apart, which takes one more
/// instruction each.
LARDER_DETAIL_INLINE u32 masked_or(u32 a, u32 b, u32 mask) {
#ifdef LARDER_DETAIL_CUDA_DEVICE
  u32 result;
  asm("lop3.b32 %0, %1, %2, %3, 0xA8;" : "=r"(result) : "r"(a), "r"(b), "r"(mask));
  return result;
#else
  return (a | b) & mask;
#endif
}

/// value / divisor, for value <= 2^18. A GPU has no integer division, and multiplying by a float
/// reciprocal takes a quarter of the instructions. Adding 0.5 to the value keeps the quotient
/// further from a whole number than the rounding error, so the result is exact.
LARDER_DETAIL_INLINE u32 small_divide(u32 value, u32 divisor) {
#ifdef LARDER_DETAIL_CUDA_DEVICE
  // One volatile statement, or the compiler would keep the converted operands in registers for
  // later calls.
  u32 quotient;
  asm volatile(
      "{ .reg .f32 %%v, %%d; cvt.rn.f32.u32 %%v, %1; cvt.rn.f32.u32 %%d, %2; add.f32 %%v, %%v, 0.5;"
      "rcp.approx.ftz.f32 %%d, %%d; mul.f32 %%v, %%v, %%d; cvt.rzi.u32.f32 %0, %%v; }"
      : "=r"(quotient)
      : "r"(value), "r"(divisor));
  return quotient;
#elif defined(LARDER_DETAIL_SYCL_DEVICE) && defined(__NVPTX__)
  return static_cast<u32>((static_cast<float>(value) + 0.5F) *
                          __nvvm_rcp_approx_ftz_f(static_cast<float>(divisor)));
#else
  return value / divisor;
#endif
}

/// Mixes every bit of `value` into every bit of the result.
LARDER_FN constexpr u32 hash(u32 value) {
  value = (value ^ (value >> 16U)) * 0x85EBCA6BU;
  value = (value ^ (value >> 13U)) * 0xC2B2AE35U;
  return value ^ (value >> 16U);
}

/// 2^32 over the golden ratio: its multiples spread as evenly as any sequence can.
inline constexpr u32 golden_step = 0x9E3779B9U;

/// Maps the whole range of `random` evenly onto [0, bound), without a division.
LARDER_FN constexpr u32 scale_to(u32 random, u32 bound) {
  return static_cast<u32>((u64{random} * bound) >> 32U);
}

} // namespace larder::detail
