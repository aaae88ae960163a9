// What a CPU queue takes from the host, and from the control groups that the process is in.
#include "tests/support/conformance.hpp"

#ifdef LARDER_BACKEND_CPU

#include <larder/heap.hpp>

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

namespace test {
namespace {

LARDER_TEST(CpuMemory, MoreThanTheHostHasIsRefused) {
  std::size_t const most = q.limits().largest_buffer;
  EXPECT_LE(most, q.limits().total_memory);
  EXPECT_THROW((void)larder::make_buffer<char>(q, most + 1), larder::out_of_memory);
  std::string const refusal = error_from([&] { (void)larder::make_buffer<char>(q, 2 * most); });
  EXPECT_NE(refusal.find(std::to_string(most)), std::string::npos) << refusal;
}

LARDER_TEST(CpuMemory, OnlyAHeapsMaximumMayPassIt) {
  // Its slabs alone would fit, but not with their bitmaps.
  std::size_t const too_much = q.limits().largest_buffer + (16 * mib);
  if (too_much > 500 * gib) {
    GTEST_SKIP() << "the host can hold the largest heap";
  }
  EXPECT_THROW((larder::heap{q, too_much}), larder::out_of_memory);
  EXPECT_THROW((larder::heap{q, too_much, 512 * gib}), larder::out_of_memory);
  larder::heap heap{q, 512 * mib, 512 * gib};
  EXPECT_THROW(heap.grow(too_much), larder::out_of_memory);
  heap.grow(64 * mib);
  EXPECT_EQ(heap.size(), 576 * mib);
  heap.validate();
}

/// A folder that stands in for /proc and the mounted control groups.
class made_up_root {
public:
  made_up_root(char const* groups, char const* mounts) {
    write("/proc/self/cgroup", groups);
    write("/proc/self/mountinfo", mounts);
  }
  made_up_root(made_up_root const&) = delete;
  made_up_root(made_up_root&&) = delete;
  made_up_root& operator=(made_up_root const&) = delete;
  made_up_root& operator=(made_up_root&&) = delete;
  ~made_up_root() { std::filesystem::remove_all(path); }

  void write(char const* file, char const* text) const {
    std::filesystem::create_directories(std::filesystem::path{path + file}.parent_path());
    std::ofstream{path + file} << text << '\n';
  }

  std::string path = testing::TempDir() + "larder-limits-" + std::to_string(getpid());
};

TEST(ControlGroups, TheTightestQuotaAboveBoundsTheThreads) {
  using larder::detail::cgroup_threads;
  made_up_root const root{"0::/job/step", "2 0 0:2 / /cg rw shared:9 - cgroup2 cgroup2 rw"};
  root.write("/cg/job/step/cpu.max", "max 100000");
  EXPECT_EQ(cgroup_threads(root.path), larder::detail::max_size);
  root.write("/cg/job/cpu.max", "250000 100000");
  EXPECT_EQ(cgroup_threads(root.path), 3U);
  root.write("/cg/job/step/cpu.max", "400000 50000");
  EXPECT_EQ(cgroup_threads(root.path), 3U);
  root.write("/cg/cpu.max", "1000 100000");
  EXPECT_EQ(larder::detail::host_threads(root.path), 1U);
}

TEST(ControlGroups, VersionOneHasAQuotaToo) {
  using larder::detail::cgroup_threads;
  made_up_root const root{"5:cpuset:/other\n4:cpu,cpuacct:/box/a",
                          "1 0 0:1 /box /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct"};
  root.write("/cg/cpu/a/cpu.cfs_period_us", "100000");
  root.write("/cg/cpu/a/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(cgroup_threads(root.path), larder::detail::max_size);
  root.write("/cg/cpu/a/cpu.cfs_quota_us", "200000");
  EXPECT_EQ(cgroup_threads(root.path), 2U);
}

TEST(ControlGroups, ALimitBoundsTheUsableMemory) {
  using larder::detail::host_usable_memory;
  made_up_root const root{"4:memory:/old\n0::/job", "1 0 0:1 / /v1 rw - cgroup cgroup rw,memory\n"
                                                    "2 0 0:2 / /v2 rw - cgroup2 cgroup2 rw"};
  root.write("/v1/old/memory.limit_in_bytes", "9223372036854771712");
  root.write("/v2/job/memory.max", "max");
  EXPECT_EQ(host_usable_memory(root.path), larder::detail::host_total_memory());
  root.write("/v2/job/memory.max", "9000");
  EXPECT_EQ(host_usable_memory(root.path), 9000U);
  root.write("/v1/memory.limit_in_bytes", "5000");
  EXPECT_EQ(host_usable_memory(root.path), 5000U);
}

} // namespace
} // namespace test

#endif
