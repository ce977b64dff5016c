#include "sim/toolchain/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <memory>

#include "isa/support/symbol_names.hpp"
#include "sim/toolchain/dwarf_types.hpp"

namespace gpusim::sim {
namespace {

// What clang puts before the name of a kernel's stub.
constexpr std::string_view kStubPrefix = "__device_stub__";

// Only the file itself is read: libdwfl's usual search may ask a server.
int find_no_other_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word, char**) {
  return -1;
}

template <class Visit>
void for_each_in_namespaces(Dwarf_Die scope, const Visit& visit) {
  for (std::vector<Dwarf_Die> scopes{scope}; !scopes.empty();) {
    const std::vector<Dwarf_Die> members = children_of(scopes.back());
    scopes.pop_back();
    for (Dwarf_Die die : members) dwarf_tag(&die) == DW_TAG_namespace ? scopes.push_back(die) : visit(die);
  }
}

class KernelFinder {
 public:
  KernelFinder(Dwfl_Module* module, const std::string& symbol) : module_(module), wanted_(demangled(symbol)) {}

  std::optional<DeclaredKernel> find() {
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias_)) != nullptr;) {
      std::optional<DeclaredKernel> found;
      for_each_in_namespaces(*unit, [&](Dwarf_Die die) {
        if (!found && is_kernel(die)) found = describe(die);
      });
      if (!found) continue;
      for_each_in_namespaces(*unit, [&](Dwarf_Die die) { add_variable(die, *found); });
      return found;
    }
    return std::nullopt;
  }

 private:
  bool is_kernel(Dwarf_Die die) const {
    Dwarf_Addr start = 0;
    if (dwarf_tag(&die) != DW_TAG_subprogram || dwarf_lowpc(&die, &start) != 0) return false;
    const std::string name = boost::erase_first_copy(text_of(die, DW_AT_name), kStubPrefix);
    if (wanted_.find(name.substr(0, name.find('<'))) == std::string::npos) return false;
    std::string symbol = text_of(die, DW_AT_linkage_name);
    if (symbol.empty()) symbol = text_of(die, DW_AT_MIPS_linkage_name);
    // GCC gives a static function no linkage name, and nvcc makes the stub of a template static.
    if (const char* own = symbol.empty() ? dwfl_module_addrname(module_, start + bias_) : nullptr) symbol = own;
    return is_same(symbol.empty() ? name : symbol);
  }

  // Symbols hold their file's identity, which differs between builds. One that is too long to demangle is compared as
  // it is, but for the mark of a static function.
  bool is_same(const std::string& symbol) const {
    const std::string name = demangled(symbol);
    if (!name.starts_with("_Z")) return boost::erase_first_copy(name, kStubPrefix) == wanted_;
    const std::size_t differs = std::ranges::mismatch(name, wanted_).in1 - name.begin();
    return name == wanted_ || (name[differs] == 'L' && name.substr(differs + 1) == wanted_.substr(differs));
  }

  static DeclaredKernel describe(Dwarf_Die function) {
    // An optimised copy may leave parameters out.
    function = referred_by(function, DW_AT_abstract_origin).value_or(function);
    DeclaredKernel kernel;
    for (Dwarf_Die child : children_of(function)) {
      const bool is_pack = dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack;
      for (Dwarf_Die die : is_pack ? children_of(child) : std::vector{child}) {
        if (dwarf_tag(&die) != DW_TAG_formal_parameter) continue;
        const std::string name = text_of(die, DW_AT_name);
        DeclaredType type = type_of(die);
        kernel.parameters.push_back({name.starts_with("__cuda_") ? "" : name, type.bytes, std::move(type.fields)});
      }
    }
    const char* file = dwarf_decl_file(&function);
    int line = 0;
    if (file == nullptr || dwarf_decl_line(&function, &line) != 0) return kernel;
    Dwarf_Die unit;
    kernel.file =
        std::filesystem::path(text_of(*dwarf_diecu(&function, &unit, nullptr, nullptr), DW_AT_comp_dir)) / file;
    kernel.line = line;
    return kernel;
  }

  static void add_variable(Dwarf_Die die, DeclaredKernel& kernel) {
    if (dwarf_tag(&die) != DW_TAG_variable || dwarf_hasattr(&die, DW_AT_location) == 0) return;
    const isa::Type type = uniform_type(type_of(die).fields);
    if (type != isa::Type::None) kernel.variables.emplace(text_of(die, DW_AT_name), type);
  }

  Dwfl_Module* module_;
  std::string wanted_;
  Dwarf_Addr bias_ = 0;
};

}  // namespace

std::optional<DeclaredKernel> read_declared_kernel(const std::filesystem::path& file, const std::string& symbol) {
  static constexpr Dwfl_Callbacks kCallbacks{.find_debuginfo = find_no_other_file,
                                             .section_address = dwfl_offline_section_address};
  const std::unique_ptr<Dwfl, decltype(&dwfl_end)> session(dwfl_begin(&kCallbacks), dwfl_end);
  Dwfl_Module* module = session ? dwfl_report_offline(session.get(), "", file.c_str(), -1) : nullptr;
  if (module == nullptr || dwfl_report_end(session.get(), nullptr, nullptr) != 0) return std::nullopt;
  return KernelFinder(module, symbol).find();
}

}  // namespace gpusim::sim
