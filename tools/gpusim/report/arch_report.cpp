#include "tools/gpusim/report/arch_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {

std::string arch_report(Format format, std::span<const sim::Arch> archs) {
  Table table("llrrrrrll");
  table.add({"name", "also", "SMs", "lanes", "registers", "MHz", "GB/s", "figures", "description"});
  std::vector<Record> rows;
  for (const sim::Arch& arch : archs) {
    const isa::Target& target = arch.target;
    const std::string validation(sim::kValidationNames[static_cast<std::size_t>(arch.validation)]);
    table.add({target.name, fmt::to_string(fmt::join(arch.aliases, " ")), grouped(arch.sms), grouped(target.wave_size),
               grouped(target.vector.registers), rough(arch.clock_mhz), rough(arch.dram.gb_per_s), validation,
               arch.description});
    rows.push_back(Record()
                       .add("name", target.name)
                       .add("aliases", arch.aliases)
                       .add("sms", arch.sms)
                       .add("wave_size", target.wave_size)
                       .add("registers_per_lane", target.vector.registers)
                       .add("clock_mhz", arch.clock_mhz)
                       .add("dram_gb_per_s", arch.dram.gb_per_s)
                       .add("validation", validation)
                       .add("description", arch.description));
  }
  return format == Format::Text ? table.str()
                                : to_data(format, Record().add("schema", kSchema).add("archs", rows), rows);
}

}  // namespace gpusim::report
