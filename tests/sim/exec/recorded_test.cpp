// Results against those recorded on a real GPU; tests/data/README.md says how.
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "isa/support/files.hpp"
#include "sim/config/load.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/ptx_text.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {
namespace {

struct Form {
  std::uint32_t crc;
  std::string text;
};

std::vector<Form> recorded_forms() {
  std::vector<Form> forms;
  std::ifstream file(data_file("ptx_forms/recorded.txt"));
  for (std::string line; std::getline(file, line);) {
    forms.push_back({static_cast<std::uint32_t>(std::stoul(line.substr(0, 8), nullptr, 16)), line.substr(9)});
  }
  return forms;
}

void expect_forms_match(const std::vector<Form>& forms, const RunOptions& options) {
  constexpr std::size_t kBatch = 40, kThreads = 1024, kBytes = 8 * kThreads;
  const std::string harness = read_text_file(data_file("ptx_forms/harness.ptx"));
  const std::size_t begin = harness.find("// begin"), form = harness.find("FORM", begin), end = harness.find("// end");
  for (std::size_t first = 0; first < forms.size(); first += kBatch) {
    const auto batch = std::span(forms).subspan(first, std::min(kBatch, forms.size() - first));
    std::string text = harness.substr(0, begin);
    for (const Form& each : batch)
      text += harness.substr(begin, form - begin) + each.text + harness.substr(form + 4, end - form - 4);
    try {
      const KernelRun run(ptx_with_launch(text + harness.substr(end), "forms", 1, kThreads, {"out:u64[65536]"}),
                          options);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        EXPECT_TRUE(crc32(run.bytes("out").subspan(i * kBytes, kBytes)) == batch[i].crc)
            << "differs: " << batch[i].text;
      }
    } catch (const std::exception& error) {
      ADD_FAILURE() << "the batch from " << batch[0].text << ": " << error.what();
    }
  }
}

TEST(RecordedForms, MatchOnEveryHostInstructionSet) {
  const std::vector<Form> forms = recorded_forms();
  ASSERT_GT(forms.size(), 1700);
  for (const HostSimd simd : {HostSimd::Baseline, HostSimd::Avx2, HostSimd::Avx512}) {
    if (simd <= best_host_simd()) expect_forms_match(forms, {.simd = simd});
  }
}

TEST(RecordedForms, MatchOnWavesOf64) { expect_forms_match(recorded_forms(), {.arch = "mi300x"}); }

// Those that ptxas assembles for the GPU: it names the line of each that it will not.
std::vector<Form> forms_for(const std::string& target) {
  const std::string harness = read_text_file(data_file("ptx_forms/harness.ptx"));
  const std::vector<Form> all = recorded_forms();
  std::string text = with_target(harness.substr(0, harness.find("// begin")), target);
  const auto first_line = std::ranges::count(text, '\n') + 1;
  for (const Form& form : all) text += "{" + form.text + "}\n";
  const Files files;
  run_program({require_cuda_tool("ptxas").string(), "-arch=" + target,
               files.write("all.ptx", text + "add.f32.u8 %R, %R;}").string()},
              files.folder() / "log");
  const std::string log = read_text_file(files.folder() / "log");
  std::vector<Form> accepted;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (log.find("line " + std::to_string(first_line + index) + "; error") == std::string::npos)
      accepted.push_back(all[index]);
  }
  return accepted;
}

class RecordedFormsThroughPtxas : public ::testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Gpus, RecordedFormsThroughPtxas, ::testing::Values("h100", "a100"));

TEST_P(RecordedFormsThroughPtxas, Match) {
  if (!has_cuda_tools()) GTEST_SKIP();
  const char* chosen = std::getenv("GPUSIM_FORMS_ARCH");
  const std::string arch = chosen != nullptr ? chosen : GetParam();
  const std::vector<Form> forms = forms_for(load_arch(arch).machine_code);
  ASSERT_GT(forms.size(), 1300);
  expect_forms_match(forms, {.arch = arch, .max_regs = std::nullopt, .compiler = Compiler::Real});
}

template <class Real>
void expect_close(const std::vector<Real>& values, const nlohmann::json& recorded, double tolerance) {
  const double typical = recorded["mean_abs"];
  for (const auto& sample : recorded["samples"].items()) {
    const double wanted = sample.value();
    ASSERT_NEAR(values[std::stoul(sample.key())], wanted, tolerance * (typical + std::abs(wanted)))
        << "at " << sample.key();
  }
  // Weighted sums cover every element. Independent rounding errors grow with the square root of the count.
  const std::vector<double> wanted = recorded["stripes"];
  std::vector<double> sums(wanted.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    sums[i % sums.size()] += static_cast<double>(1 + i / sums.size() % 7) * values[i];
  const double size = static_cast<double>(values.size()) / static_cast<double>(sums.size()) + 1;
  for (std::size_t i = 0; i < sums.size(); ++i)
    ASSERT_NEAR(sums[i], wanted[i], 5 * tolerance * typical * (std::sqrt(size) + size / 500));
}

// Filtering and the matrix units round in ways that PTX leaves open.
double tolerance_for(const std::string& name) {
  return name == "texture" ? 1e-2 : name == "hgemm" || name == "triton_matmul" ? 1e-3 : 1e-4;
}

void expect_corpus_matches(const RunOptions& options) {
  const auto recorded = nlohmann::json::parse(read_text_file(data_file("corpus/expected.json")));
  ASSERT_GT(recorded.size(), 30);
  for (const auto& launch : recorded.items()) {
    const std::filesystem::path file = data_file("corpus/" + launch.key());
    const std::string name = file.stem().string();
    if (options.arch != "h100" && (name.starts_with("staging_dma") || tolerance_for(name) > 1e-4)) continue;
    SCOPED_TRACE(name);
    const KernelRun run(load_input({&file, 1}), options);
    for (const auto& output : launch.value().items()) {
      if (output.value().contains("crc32")) {
        EXPECT_EQ(crc32(run.bytes(output.key())), output.value()["crc32"].get<std::uint32_t>());
      } else if (run.buffer(output.key()).info().type == isa::Type::F64) {
        expect_close(run.values<double>(output.key()), output.value(), 1e-9);
      } else {
        expect_close(run.values<float>(output.key()), output.value(), tolerance_for(name));
      }
    }
  }
}

TEST(RecordedCorpus, MatchesOnH100) { expect_corpus_matches({.max_regs = 255}); }
TEST(RecordedCorpus, MatchesWhileSpilling) { expect_corpus_matches({.max_regs = 24, .simd = HostSimd::Baseline}); }
TEST(RecordedCorpus, MatchesThroughPtxas) {
  if (!has_cuda_tools()) GTEST_SKIP();
  expect_corpus_matches({.max_regs = 32, .compiler = Compiler::Real});
}
TEST(RecordedCorpus, MatchesOnWavesOf64) { expect_corpus_matches({.arch = "mi100"}); }

// An H100 cuts each term of a wgmma where gpusim rounds, but for those of 8-bit floats.
bool is_rounded_otherwise(const std::string& launch, const std::string& buffer) {
  const bool is_inexact = launch == "wgmma_rounding" || launch == "wgmma_subnormals" || launch == "wgmma_any_bits";
  return is_inexact && buffer.find("e4m3") == std::string::npos && buffer.find("e5m2") == std::string::npos;
}

void expect_hopper_matches(const std::string& folder, const RunOptions& options, std::string_view prefix = "") {
  const auto recorded = nlohmann::json::parse(read_text_file(data_file(folder + "/expected.json")));
  int launches = 0;
  for (const auto& launch : recorded.items()) {
    const std::filesystem::path file = data_file(folder + "/" + launch.key());
    const std::string name = file.stem().string();
    if (!launch.key().starts_with("small") || !name.starts_with(prefix)) continue;
    SCOPED_TRACE(name);
    ++launches;
    const KernelRun run(load_input({&file, 1}), options);
    for (const auto& output : launch.value().items()) {
      if (!output.value().contains("crc32")) {
        expect_close(run.values<float>(output.key()), output.value(), name.ends_with("attention") ? 5e-3 : 1e-4);
      } else if (!is_rounded_otherwise(name, output.key())) {
        EXPECT_EQ(crc32(run.bytes(output.key())), output.value()["crc32"].get<std::uint32_t>()) << output.key();
      }
    }
  }
  EXPECT_GT(launches, 2);
}

TEST(RecordedHopper, KernelsMatch) { expect_hopper_matches("hopper", {.max_regs = std::nullopt}); }
TEST(RecordedHopper, FormsMatch) { expect_hopper_matches("hopper_forms", {.max_regs = std::nullopt}); }

TEST(RecordedHopper, ProductsMatchOnEveryHostInstructionSet) {
  for (const HostSimd simd : {HostSimd::Baseline, HostSimd::Avx2}) {
    if (simd < best_host_simd())
      expect_hopper_matches("hopper_forms", {.max_regs = std::nullopt, .simd = simd}, "wgmma");
  }
  expect_hopper_matches("hopper", {.max_regs = std::nullopt, .simd = HostSimd::Baseline}, "wgmma");
}

TEST(RecordedHopper, BothMatchThroughPtxas) {
  if (!has_cuda_tools()) GTEST_SKIP();
  for (const char* folder : {"hopper", "hopper_forms"})
    expect_hopper_matches(folder, {.max_regs = std::nullopt, .compiler = Compiler::Real});
}

}  // namespace
}  // namespace gpusim::sim::testing
