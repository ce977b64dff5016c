#include "sim/toolchain/disassemble_amdgcn.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cstring>
#include <map>
#include <set>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/toolchain/build_cache.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/process.hpp"
#include "sim/toolchain/ptx_text.hpp"
#include "sim/toolchain/rocm.hpp"

namespace gpusim::sim {
namespace {

constexpr std::string_view kImageStart = ".Limage";

std::uint64_t from_hex(std::string_view text) {
  std::uint64_t value = 0;
  if (text.starts_with("0x")) text.remove_prefix(2);
  std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return value;
}

std::vector<std::string> columns_of(const std::string& line) {
  std::vector<std::string> columns;
  boost::split(columns, boost::trim_copy(line), boost::is_space(), boost::token_compress_on);
  return columns;
}

// The entries of the lists of kernels, each line after a line feed. A program that was linked in parts has a note for
// each. Empty if there is none.
std::string joined_metadata(const std::string& notes) {
  std::string entries;
  bool has_list = false, is_in_list = false;
  for (const std::string& line : split(notes, '\n')) {
    is_in_list = is_in_list && line.starts_with("  ");
    if (is_in_list) entries += "\n" + line;
    if (line.starts_with("amdhsa.kernels:")) has_list = is_in_list = true;
  }
  return has_list ? entries + "\n" : "";
}

// llvm-objdump leaves this field of COMPUTE_PGM_RSRC2 out, though on gfx1100 it exceeds the registers that are enabled.
std::string user_sgpr_count(std::string_view rodata, std::uint64_t descriptor) {
  constexpr std::uint64_t kRsrc2 = 52;
  if (descriptor >= rodata.size() || descriptor + kRsrc2 >= rodata.size()) return "";
  return fmt::format(".amdhsa_user_sgpr_count {}\n", rodata[descriptor + kRsrc2] >> 1 & 31);
}

struct Extent {
  std::string name;
  std::uint64_t bytes = 0;
};

// Writes each instruction and variable at its own address, with .org.
class ObjectDisassembler {
 public:
  ObjectDisassembler(const std::string& bytes, std::string name) : name_(std::move(name)) {
    Elf64_Ehdr header{};
    std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
    write_file(folder_.path() / (header.e_type == ET_REL ? "unlinked" : "object"), bytes);
    if (header.e_type == ET_REL)
      run_tool({require_llvm_tool("ld.lld").string(), "-shared", "--no-undefined", "unlinked", "-o", "object"},
               "link " + name_, folder_.path());
  }

  std::string run() && {
    read_tables();
    const std::string notes =
        run_tool({require_llvm_tool("llvm-readelf").string(), "--notes", "object"}, "read " + name_, folder_.path());
    const std::string metadata = joined_metadata(notes);
    const std::size_t target = notes.find("amdgcn-amd-amdhsa-");
    if (metadata.empty() || target == std::string::npos)
      throw InputError(name_ + ": this code object has no metadata of version 4 or later; is it cut short?");
    text_ = fmt::format(".amdgcn_target \"{}\"\n.text\n.org 0\n{}:\n",
                        line_of(std::string_view(notes).substr(target), 1), kImageStart);
    write_code();
    text_ += ".data\n";
    for (const auto& [address, section] : sections_) write_data(address, section);
    write_descriptors();
    return fmt::format("{}.amdgpu_metadata\n---\namdhsa.kernels:{}.end_amdgpu_metadata\n", text_, metadata);
  }

 private:
  std::vector<std::string> objdump(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), require_llvm_tool("llvm-objdump").string());
    flags.emplace_back("object");
    return split(run_tool(flags, "read " + name_, folder_.path()), '\n');
  }

  void read_tables() {
    constexpr std::size_t kKindColumn = 23;
    for (const std::string& line : objdump({"-h", "-t", "-T", "-R"})) {
      const std::vector<std::string> columns = columns_of(line);
      const std::size_t tab = line.find('\t');
      if (columns.size() == 5 &&
          (columns[1].starts_with(".rodata") || columns[1].starts_with(".data") || columns[1] == ".got" ||
           columns[1] == ".bss") &&
          tab == std::string::npos) {
        sections_[from_hex(columns[3])] = {columns[1], from_hex(columns[2])};
      } else if (columns.size() == 3 && columns[1].starts_with("R_AMDGPU_")) {
        pointers_[from_hex(columns[0])] = boost::replace_first_copy(columns[2], "*ABS*", kImageStart);
      } else if (tab != std::string::npos && tab > kKindColumn &&
                 (line[kKindColumn] == 'F' || line[kKindColumn] == 'O')) {
        if (columns.back().ends_with(".kd")) descriptors_.insert(from_hex(line));
        (line[kKindColumn] == 'F' ? functions_ : objects_)[from_hex(line)] = {columns.back(),
                                                                              from_hex(line.substr(tab + 1))};
      }
    }
    // What follows a function is another, even if its symbol was stripped.
    for (const auto& [address, function] : std::map(functions_))
      functions_.try_emplace(address + function.bytes, Extent{fmt::format(".Lfunction{:x}", address)});
  }

  // An instruction is followed by `// ADDRESS: WORDS`, and may come after `; FILE:LINE`.
  void write_code() {
    std::map<std::uint64_t, std::string> code;
    std::set<std::uint64_t> targets;
    std::map<std::string, std::size_t> files;
    std::string before;
    for (const std::string& line : objdump({"-d", "-l", "-z"})) {
      const std::size_t colon = line.rfind(':'), comment = line.find("// ");
      if (line.starts_with("; ") && colon != std::string::npos && is_digit(line.back())) {
        const auto [file, is_new] = files.try_emplace(line.substr(2, colon - 2), files.size());
        if (is_new) before += fmt::format(".file {} \"{}\"\n", file->second, escape_for_ptx(file->first));
        before += fmt::format(".loc {} {}\n", file->second, line.substr(colon + 1));
      }
      const std::vector<std::string> encoding =
          comment == std::string::npos ? std::vector<std::string>() : columns_of(line.substr(comment + 3));
      if (!line.starts_with('\t') || encoding.size() < 2) continue;
      const std::uint64_t address = from_hex(encoding[0]);
      std::string text = boost::trim_copy(line.substr(0, comment));
      if (text.starts_with("s_branch") || text.starts_with("s_cbranch") || text.starts_with("s_call")) {
        const std::uint64_t target = address + 4 * (1 + std::int64_t{static_cast<std::int16_t>(from_hex(encoding[1]))});
        text = fmt::format("{} .L{:x}", text.substr(0, text.rfind(' ')), *targets.insert(target).first);
      }
      code[address] = std::exchange(before, "") + text;
    }
    for (const auto& [address, text] : code) {
      text_ += fmt::format(".org {:#x}\n", address);
      if (const auto function = functions_.find(address); function != functions_.end())
        text_ += fmt::format(".type {0},@function\n{0}:\n", function->second.name);
      text_ += (targets.contains(address) ? fmt::format(".L{:x}:\n", address) : "") + text + "\n";
    }
  }

  // llvm-objdump decodes a descriptor only if a symbol or the end follows at once, so each run of them is read alone.
  void write_descriptors() {
    constexpr std::uint64_t kBytes = 64;
    const auto rodata = std::ranges::find(sections_, ".rodata", [](const auto& entry) { return entry.second.name; });
    if (rodata == sections_.end()) return;
    const std::string bytes = contents_of(".rodata");
    for (const std::uint64_t start : descriptors_) {
      if (descriptors_.contains(start - kBytes)) continue;
      std::uint64_t end = start;
      while (descriptors_.contains(end)) end += kBytes;
      std::uint64_t address = start;
      for (const std::string& line : objdump({"-d", "-j", ".rodata", fmt::format("--start-address={}", start),
                                              fmt::format("--stop-address={}", end)})) {
        if (line.starts_with("; error")) address += kBytes;
        if (boost::contains(line, ".end_amdhsa_kernel"))
          text_ += user_sgpr_count(bytes, std::exchange(address, address + kBytes) - rodata->first);
        if (boost::contains(line, "amdhsa_")) text_ += line + "\n";
      }
    }
  }

  // A line has its address, and then up to four groups of four bytes in a column of fixed width.
  std::string contents_of(const std::string& section) const {
    constexpr std::size_t kColumnWidth = 36;
    std::string bytes;
    for (const std::string& line : objdump({"-s", "-j", section})) {
      if (!line.starts_with(' ')) continue;
      const std::string digits =
          boost::erase_all_copy(line.substr(std::min(line.find(' ', 1), line.size()), kColumnWidth), " ");
      for (std::size_t at = 0; at < digits.size(); at += 2) bytes += static_cast<char>(from_hex(digits.substr(at, 2)));
    }
    return bytes;
  }

  // The bytes between named variables, such as strings and tables, are variables too.
  void write_data(std::uint64_t start, const Extent& section) {
    const std::string bytes = section.name == ".bss" ? "" : contents_of(section.name);
    for (std::uint64_t address = start, end = 0; address < start + section.bytes; address = end) {
      const auto own = objects_.find(address), next = objects_.upper_bound(address);
      const bool is_named = own != objects_.end() && own->second.bytes != 0;
      end = std::min(start + section.bytes, is_named ? address + std::min(own->second.bytes, section.bytes)
                                            : next == objects_.end() ? UINT64_MAX
                                                                     : next->first);
      text_ += fmt::format(".org {0:#x}\n.type {1},@object\n{1}:\n", address,
                           is_named ? own->second.name : fmt::format(".Ldata{:x}", address));
      for (; address < end && address - start < bytes.size(); address += pointers_.contains(address) ? 8 : 1) {
        text_ += pointers_.contains(address)
                     ? fmt::format(".quad {}\n", pointers_[address])
                     : fmt::format(".byte {}\n", static_cast<std::uint8_t>(bytes[address - start]));
      }
      if (address < end) text_ += fmt::format(".zero {}\n", end - address);
    }
  }

  std::string name_;
  TemporaryFolder folder_;
  std::map<std::uint64_t, Extent> sections_, functions_, objects_;  // by address
  std::map<std::uint64_t, std::string> pointers_;
  std::set<std::uint64_t> descriptors_;
  std::string text_;
};

}  // namespace

std::string disassemble_code_object(const std::string& bytes, const std::string& name) {
  return cached({"code object as assembly", identity_of(require_llvm_tool("llvm-objdump")), bytes},
                [&] { return ObjectDisassembler(bytes, name).run(); });
}

}  // namespace gpusim::sim
