// The OpenCL back end: on this machine's first device, under Oclgrind, and where OpenCL is missing.
#include "tests/tool/made_up_device.hpp"
#include "tests/tool/support.hpp"

namespace test::device {
namespace {

class OpenCL : public InFolder {
protected:
  void SetUp() override {
    InFolder::SetUp();
    if (registration<kernels_opener>::find("opencl", "device") == nullptr) {
      GTEST_SKIP() << "this build has no OpenCL";
    }
  }

  /// `prefix` is a launcher, or settings of the environment.
  [[nodiscard]] static finished_command larder_under(std::string const& prefix,
                                                     std::string const& arguments) {
    return run_shell(prefix + " '" LARDER_TOOL_PATH "' " + arguments);
  }

  /// What every way of lacking OpenCL must come to.
  static void expect_absence(std::string const& prefix, std::string const& cause) {
    EXPECT_TRUE(larder_under(prefix, "devices").says(0, "\ncpu "));
    EXPECT_TRUE(larder_under(prefix, "devices --backend opencl").says(2, cause));
    EXPECT_TRUE(larder_under(prefix, "bench device --backend opencl").says(2, cause));
  }

  /// Counts the rows in the file `json`. All must be measured, but for types that the device lacks.
  [[nodiscard]] std::size_t measured_rows() const {
    std::vector<bench_row> const rows = read_results(json).ranks.at(0).suites.at(0).rows;
    for (bench_row const& row : rows) {
      EXPECT_TRUE(row.result == outcome::measured ||
                  (row.result == outcome::skipped && row.note.starts_with("unsupported: ")))
          << row.name << ": " << row.note;
    }
    return rows.size();
  }

  std::string const bench = "bench device --backend opencl --quick --json " + json;
};

class OpenCLDevice : public OpenCL {
protected:
  void SetUp() override {
    OpenCL::SetUp();
    if (finished_command const listed = run_tool("devices --backend opencl"); listed.status == 2) {
      GTEST_SKIP() << listed.output;
    }
  }
};

/// Oclgrind simulates a GPU, and reports bad accesses, races and misuse of the API.
class Oclgrind : public OpenCL {
protected:
  void SetUp() override {
    OpenCL::SetUp();
    if (run_shell("command -v oclgrind").status != 0) {
      GTEST_SKIP() << "Oclgrind is not installed";
    }
  }

  /// Its largest buffer is all of its memory.
  std::string const small_gpu = "oclgrind --check-api --data-races --global-mem-size 262144 "
                                "--max-wgsize 48 --local-mem-size 4096 --log " +
                                folder + "log";
};

TEST_F(OpenCL, TheToolStartsWithoutALoader) {
  EXPECT_TRUE(std::filesystem::is_empty(file_with("libOpenCL.so.1", "")));
  expect_absence("LD_LIBRARY_PATH=" + folder + ":$LD_LIBRARY_PATH", "it needs an OpenCL loader");
}

TEST_F(OpenCL, TheToolStartsWithoutAPlatform) {
  expect_absence("env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=" + folder, "no OpenCL platform");
}

TEST_F(OpenCLDevice, IsListedAndRunsNothingButTheDeviceSuite) {
  EXPECT_TRUE(run_tool("devices").says(0, "\nopencl "));
  EXPECT_FALSE(has(run_tool("devices").output, "default: opencl"));
  EXPECT_TRUE(run_tool("bench heap --backend opencl").says(2, "has no heap suite"));
  EXPECT_TRUE(run_tool("soak --backend opencl").says(2, "runs only `larder devices` and"));
}

TEST_F(OpenCLDevice, IsOneOfAllDevices) {
  std::string const all = "bench --device all --dry-run --quick --filter fp32,burst-16 ";
  finished_command const listed = run_tool(all + "device heap");
  EXPECT_TRUE(listed.says(0, "device: cpu 0: "));
  EXPECT_TRUE(listed.says(0, "\n\ndevice: opencl 0: "));
  EXPECT_FALSE(has(run_tool(all + "heap").output, "opencl"));
}

TEST_F(OpenCLDevice, RunsEveryRowAndItsChecksNoticeWorkThatWasLeftOut) {
  // A GPU needs megabytes for its tasks' sums, and its curves then have more points.
  bool const is_gpu = kernels_of("opencl").front()->traits().is_gpu;
  ASSERT_TRUE(run_tool(bench + " --max-memory " + (is_gpu ? "64MiB" : "320KiB"))
                  .says(0, "device: opencl "));
  if (is_gpu) {
    EXPECT_GT(measured_rows(), 31U);
  } else {
    EXPECT_EQ(measured_rows(), 31U);
  }

  // In the same test, so that the driver's cache has the kernels.
  made_up_device device{std::move(kernels_of("opencl").front())};
  device.memory->cheats = true;
  auto const rows = device.run(device.told.no_fp64.empty() ? "write,triad" : "write");
  EXPECT_GE(rows.size(), 2U);
  for (auto const& [name, row] : rows) {
    EXPECT_TRUE(row.result == outcome::failed && row.note.starts_with("wrong ")) << name;
  }
}

// The sweep is left out: it is the kernel of `read`, over more bytes than a simulator can bear.
// So is `both ways`, since Oclgrind 21.10 may crash when two threads enqueue at once.
TEST_F(Oclgrind, FindsNoFaultOnADeviceWithSmallLimits) {
  EXPECT_TRUE(larder_under(small_gpu, "devices --backend opencl").says(0, "256 KiB   4 KiB"));
  EXPECT_TRUE(larder_under(small_gpu, bench + " --filter fp,int --max-memory 4KiB")
                  .says(0, "unsupported: the device lacks cl_khr_fp16"));
  EXPECT_EQ(measured_rows(), 7U);
  EXPECT_EQ(contents_of(folder + "log"), "");

  EXPECT_TRUE(
      larder_under(small_gpu,
                   bench + " --filter read,write,copy,triad,dot,atomic,device,launch,latency")
          .says(0, "limited by"));
  EXPECT_EQ(measured_rows(), 19U);
  EXPECT_EQ(contents_of(folder + "log"), "");
}

TEST_F(Oclgrind, AKernelThatDoesNotBuildFailsItsRowWithTheLog) {
  finished_command const run = larder_under(small_gpu + " --build-options -Dchase_nodes=1",
                                            bench + " --filter 'latency 16,launch queued'");
  EXPECT_TRUE(run.says(1, "cannot build the kernel chase_nodes"));
  std::vector<bench_row> const rows = read_results(json).ranks.at(0).suites.at(0).rows;
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0].result, outcome::measured);
  EXPECT_EQ(rows[1].result, outcome::failed);
  EXPECT_PRED2(has, rows[1].note, "\nkernel void chase_nodes(");
}

} // namespace
} // namespace test::device
