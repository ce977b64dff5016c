#include "sim/driver/executable.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "isa/support/files.hpp"
#include "sim/driver/descriptor.hpp"

namespace gpusim::sim {
namespace {

struct ElfContents {
  std::set<std::string> sections;
  std::vector<std::string> needed, imported;
};

void read_section(Elf* elf, Elf_Scn* section, const GElf_Shdr& header, ElfContents& contents) {
  Elf_Data* data = elf_getdata(section, nullptr);
  const auto add = [&](std::vector<std::string>& names, std::size_t offset) {
    if (const char* name = elf_strptr(elf, header.sh_link, offset)) names.emplace_back(name);
  };
  GElf_Dyn entry;
  for (int index = 0; header.sh_type == SHT_DYNAMIC && gelf_getdyn(data, index, &entry) != nullptr; ++index) {
    if (entry.d_tag == DT_NEEDED) add(contents.needed, entry.d_un.d_val);
  }
  GElf_Sym symbol;
  for (int index = 0; header.sh_type == SHT_DYNSYM && gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    if (symbol.st_shndx == SHN_UNDEF) add(contents.imported, symbol.st_name);
  }
}

ElfContents read_elf(const std::filesystem::path& file) {
  elf_version(EV_CURRENT);
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC), "read " + file.string());
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(opened.number(), ELF_C_READ_MMAP, nullptr), elf_end);
  ElfContents contents;
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf.get(), &names) != 0) return contents;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    if (const char* name = elf_strptr(elf.get(), names, header.sh_name)) contents.sections.emplace(name);
    if (header.sh_type == SHT_DYNAMIC || header.sh_type == SHT_DYNSYM)
      read_section(elf.get(), section, header, contents);
  }
  return contents;
}

struct VendorLibrary {
  std::string_view name, file, prefix;  // of its functions
};

// Each has a runtime of its own inside, and kernels for which there is no source.
constexpr auto kVendorLibraries = std::to_array<VendorLibrary>({{"cuBLAS", "libcublas", "cublas"},
                                                                {"cuDNN", "libcudnn", "cudnn"},
                                                                {"cuFFT", "libcufft", "cufft"},
                                                                {"cuSPARSE", "libcusparse", "cusparse"},
                                                                {"cuSOLVER", "libcusolver", "cusolver"},
                                                                {"cuRAND", "libcurand", "curand"},
                                                                {"NCCL", "libnccl", "nccl"},
                                                                {"NPP", "libnpp", "npp"},
                                                                {"rocBLAS", "librocblas", "rocblas"},
                                                                {"hipBLAS", "libhipblas", "hipblas"},
                                                                {"MIOpen", "libMIOpen", "miopen"}});

const std::string* first_with(std::string_view prefix, const std::vector<std::string>& names) {
  const auto found = std::ranges::find_if(names, [&](const std::string& name) { return name.starts_with(prefix); });
  return found == names.end() ? nullptr : &*found;
}

void refuse_vendor_libraries(const std::string& name, const ElfContents& contents) {
  for (const VendorLibrary& library : kVendorLibraries) {
    const std::string* call = first_with(library.prefix, contents.imported);
    if (call == nullptr || first_with(library.file, contents.needed) == nullptr) continue;
    throw InputError(fmt::format(
        "{} calls {} ({}), which does not run on gpusim. Build it without those calls, with the host or a template "
        "library such as CUTLASS in their place; or give your own kernel a launch file, which `gpusim init` writes",
        name, library.name, *call));
  }
}

}  // namespace

std::vector<std::string> runtimes_of(const std::filesystem::path& executable, const std::filesystem::path& stand_ins,
                                     const Arch& arch) {
  if (!is_readable(executable)) return {};
  const std::string name = executable.string();
  const ElfContents contents = read_elf(executable);
  const bool is_cuda = first_with("libcudart.", contents.needed) != nullptr;
  const bool is_hip = first_with("libamdhip64.", contents.needed) != nullptr;
  refuse_vendor_libraries(name, contents);
  if (!is_cuda && (contents.sections.contains(".nv_fatbin") || contents.sections.contains(".nvFatBinSegment"))) {
    throw InputError(fmt::format(
        "{} has the CUDA runtime linked statically, as nvcc does by default. Link it with `-cudart shared`; in CMake, "
        "give -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared",
        name));
  }
  if (is_cuda != is_hip && is_hip != (arch.vocabulary == Vocabulary::Amd)) {
    throw InputError(fmt::format("{} is a {} program, which does not run on {}; give --arch one of {}'s GPUs", name,
                                 is_hip ? "HIP" : "CUDA", arch.target.name, is_hip ? "AMD" : "NVIDIA"));
  }
  std::vector<std::string> runtimes;
  for (const std::string_view prefix : {"libcudart.", "libcuda.", "libamdhip64."}) {
    const std::string* needed = first_with(prefix, contents.needed);
    if (needed == nullptr) continue;
    if (!std::filesystem::exists(stand_ins / *needed)) {
      throw InputError(fmt::format("{} needs {}, for which gpusim has no stand-in; build it with {}", name, *needed,
                                   is_hip ? "ROCm 5, 6 or 7" : "CUDA 12 or 13"));
    }
    runtimes.push_back(*needed);
  }
  // A script may start any CUDA program. HIP's libraries cannot be loaded together, as their symbols have the same
  // versions.
  if (runtimes.empty() && arch.vocabulary == Vocabulary::Nvidia)
    return {"libcudart.so.12", "libcudart.so.13", "libcuda.so.1"};
  return runtimes;
}

}  // namespace gpusim::sim
