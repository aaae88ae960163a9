// Calling CUDA's or HIP's runtime: on the right device, and with every result checked.
#pragma once

#include <larder/core/error.hpp>

#include <concepts>
#include <string>

namespace larder::detail {

/// cuda_api or hip_api: one vendor's runtime under neutral names.
template <class Api>
concept gpu_api = requires {
  typename Api::status;
  typename Api::stream;
  typename Api::event;
  { Api::name } -> std::convertible_to<char const*>;
};

template <gpu_api Api> void check_call(typename Api::status status, char const* action) {
  if (status != Api::success) {
    // Reported here, so that the user's next check does not find it again.
    static_cast<void>(Api::get_last_error());
    throw error(std::string{Api::name} + " could not " + action + ": " + Api::error_string(status));
  }
}

/// Null if an allocation failed for lack of memory; any other failure throws.
template <gpu_api Api> void* allocated_or_null(typename Api::status status, void* memory) {
  if (status == Api::no_memory) {
    static_cast<void>(Api::get_last_error());
    return nullptr;
  }
  check_call<Api>(status, "allocate memory");
  return memory;
}

/// Makes a device current, and restores the caller's choice afterwards.
template <gpu_api Api> class device_scope {
public:
  explicit device_scope(int index) : index_(index) {
    check_call<Api>(Api::get_device(&outer_), "find the current device");
    if (outer_ != index_) {
      check_call<Api>(Api::set_device(index_), "select a device");
    }
  }
  device_scope(device_scope const&) = delete;
  device_scope(device_scope&&) = delete;
  device_scope& operator=(device_scope const&) = delete;
  device_scope& operator=(device_scope&&) = delete;
  ~device_scope() {
    if (outer_ != index_) {
      static_cast<void>(Api::set_device(outer_));
    }
  }

private:
  int index_;
  int outer_ = 0;
};

} // namespace larder::detail
