#include "isa/front/sass/attributes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "isa/ir/address_space.hpp"
#include "isa/support/error.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::isa::sass {
namespace {

// nvdisasm names each in a comment, with the prefix EIATTR_.
enum class AttributeId : std::uint8_t {
  MaxThreads = 0x05,
  ParamCbank = 0x0A,
  ReqNtid = 0x10,
  FrameSize = 0x11,
  MinStackSize = 0x12,
  KParamInfo = 0x17,
  RegCount = 0x2F,
  MbarrierInstructions = 0x39,
  CtaPerCluster = 0x3D,
  ExplicitCluster = 0x3E,
  MaxClusterRank = 0x3F,
  KParamInfoV2 = 0x45,
  NumBarriers = 0x4C,
  Annotations = 0x55,
};

// A record is its format, its id and two bytes: its value, or the size of the words that follow.
struct AttributeRecord {
  AttributeId id;
  std::uint32_t value = 0;
  std::vector<std::uint32_t> words;
  std::string_view subject;  // the expression in its first word, which names a symbol

  std::uint32_t word(std::size_t index) const { return index < words.size() ? words[index] : 0; }
};

std::vector<AttributeRecord> records_of(const Disassembly& module, const std::string& name) {
  constexpr std::uint8_t kSized = 4;
  const Section* section = module.find_section(name);
  if (section == nullptr) return {};
  std::map<std::uint64_t, std::string_view> expressions;
  for (const Reference& reference : section->references) expressions[reference.offset] = reference.expression;
  const auto read = [&](std::uint64_t offset, int bytes) {
    std::uint32_t value = 0;
    for (int byte = 0; byte < bytes && offset + byte < section->bytes.size(); ++byte)
      value |= std::uint32_t{section->bytes[offset + byte]} << 8 * byte;
    return value;
  };
  std::vector<AttributeRecord> records;
  for (std::uint64_t at = 0; at < section->bytes.size(); at += 4 + 4 * records.back().words.size()) {
    AttributeRecord& record = records.emplace_back(AttributeRecord{static_cast<AttributeId>(read(at + 1, 1))});
    record.value = expressions.contains(at + 2) ? evaluate_offsets(module, expressions[at + 2]) : read(at + 2, 2);
    if (read(at, 1) != kSized) continue;
    if (at + 4 + record.value > section->size)
      throw InputError(fmt::format("{}: section {} is cut short", module.files[0], name));
    for (std::uint32_t offset = 0; offset < std::min<std::uint32_t>(record.value, UINT16_MAX); offset += 4)
      record.words.push_back(read(at + 4 + offset, 4));
    if (expressions.contains(at + 4)) record.subject = expressions[at + 4];
  }
  return records;
}

void add_parameter(const AttributeRecord& record, std::vector<Parameter>& parameters) {
  const std::uint32_t ordinal = record.word(1) & 0xFFFF;
  const std::uint32_t bytes = record.id == AttributeId::KParamInfo ? record.word(2) >> 18 : record.word(2) & 0xFFFF;
  // A cubin knows only the size of a parameter.
  const Type type = find_type(fmt::format("b{}", 8 * bytes)).value_or(Type::None);
  parameters.resize(std::max<std::size_t>(parameters.size(), ordinal + 1));
  parameters[ordinal] = {fmt::format("param_{}", ordinal), type, record.word(1) >> 16, bytes};
}

// Four words for each instruction: its offset, two for the barrier's address, and its kind in the low byte of the last.
void add_mbarrier_tests(const AttributeRecord& record, std::set<std::uint32_t>& offsets) {
  constexpr std::uint32_t kTestOfState = 5, kTestOfParity = 6;
  for (std::size_t first = 0; first < record.words.size(); first += 4) {
    const std::uint32_t kind = record.word(first + 3) & 0xFF;
    if (kind == kTestOfState || kind == kTestOfParity) offsets.insert(record.word(first));
  }
}

void read_own_record(const AttributeRecord& record, Attributes& attributes) {
  constexpr std::uint32_t kSpillAnnotation = 1;
  const Dim3 size{record.word(0), record.word(1), record.word(2)};
  switch (record.id) {
    case AttributeId::KParamInfo:
    case AttributeId::KParamInfoV2: return add_parameter(record, attributes.parameters);
    case AttributeId::ParamCbank: attributes.parameter_start = record.word(1) & 0xFFFF; return;
    case AttributeId::MaxThreads: attributes.directives.max_threads = size.count(); return;
    case AttributeId::ReqNtid: attributes.directives.required_block = size; return;
    case AttributeId::CtaPerCluster: attributes.directives.required_cluster = size; return;
    case AttributeId::ExplicitCluster: attributes.directives.needs_cluster = true; return;
    case AttributeId::MaxClusterRank: attributes.directives.max_cluster_blocks = record.word(0); return;
    case AttributeId::NumBarriers: attributes.barriers = record.value & 0xFF; return;
    case AttributeId::MbarrierInstructions: return add_mbarrier_tests(record, attributes.mbarrier_tests);
    case AttributeId::Annotations:
      for (std::size_t i = 0; record.word(i) == kSpillAnnotation; i += 2)
        attributes.spill_offsets.insert(record.word(i + 1));
      return;
    default: return;
  }
}

}  // namespace

Attributes attributes_of(const Disassembly& module, const std::string& function) {
  if (module.find_section(".nv.info." + function) == nullptr && module.symbols.contains(function) &&
      module.symbols.at(function).is_kernel) {
    throw InputError(fmt::format("{}: the registers and parameters of {} are missing; run nvdisasm without -c",
                                 module.files[0], plain_name(function)));
  }
  Attributes attributes;
  if (const Section* code = module.find_section(".text." + function)) {
    attributes.registers = code->registers;
    attributes.barriers = code->barriers;
  }
  for (const AttributeRecord& record : records_of(module, ".nv.info." + function)) read_own_record(record, attributes);
  const auto missing = std::ranges::find(attributes.parameters, "", &Parameter::name);
  if (missing != attributes.parameters.end()) {
    throw InputError(fmt::format("{}: parameter {} of {} is not described, though a later one is", module.files[0],
                                 missing - attributes.parameters.begin(), plain_name(function)));
  }
  const std::string subject = "index@(" + function + ")";
  for (const AttributeRecord& record : records_of(module, ".nv.info")) {
    if (record.subject != subject) continue;
    // A stack of unknown size has all bits set.
    const std::uint32_t value = record.word(1) > kMaxStackBytes ? 0 : record.word(1);
    if (record.id == AttributeId::RegCount) attributes.registers = std::max(attributes.registers, value);
    if (record.id == AttributeId::FrameSize) attributes.frame_bytes = value;
    if (record.id == AttributeId::MinStackSize) attributes.stack_bytes = value;
  }
  attributes.stack_bytes = std::max(attributes.stack_bytes, attributes.frame_bytes);
  return attributes;
}

}  // namespace gpusim::isa::sass
