#include "tools/gpusim/report/timeline_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "isa/support/rounding.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

constexpr std::size_t kColumns = 86;
constexpr std::string_view kLetters = "#=-s.!|";  // by Phase

// What a letter leaves out is carried to the next, so that brief phases get their share of the row.
std::string wave_row(const std::vector<sim::PhaseCycles>& bins, sim::Cycles bin_cycles) {
  std::string row;
  std::array<double, sim::kPhases> owed{};
  for (const sim::PhaseCycles& bin : bins) {
    std::optional<std::size_t> chosen;
    double cycles = 0;
    for (std::size_t phase = 0; phase < sim::kPhases; ++phase) {
      owed[phase] += bin[phase].real();
      cycles += bin[phase].real();
      if (bin[phase] != sim::Cycles(0) && (!chosen || owed[phase] > owed[*chosen])) chosen = phase;
    }
    if (chosen) owed[*chosen] -= cycles;
    row += chosen && 2 * cycles >= bin_cycles.real() ? kLetters[*chosen] : ' ';
  }
  return row;
}

std::string busy_row(const sim::Timeline& timeline) {
  std::string row;
  for (std::size_t bin = 0; bin < timeline.bins(); ++bin) {
    sim::Cycles issuing;
    for (const std::vector<sim::PhaseCycles>& wave : timeline.rows)
      if (bin < wave.size()) issuing += wave[bin][static_cast<std::size_t>(sim::Phase::Issue)];
    const std::uint64_t tenths = std::min<std::uint64_t>(9, issuing * 10 / timeline.bin_cycles);
    row += issuing == sim::Cycles(0) ? '_' : static_cast<char>('0' + tenths);
  }
  return row;
}

std::string stretch(const sim::Words& words, std::string_view title, const sim::Timeline& fine) {
  const sim::Timeline timeline = fine.coarser(std::max<std::size_t>(1, divide_up(fine.bins(), kColumns)));
  Table table("rl");
  for (std::size_t row = 0; row < timeline.rows.size(); ++row)
    table.add({fmt::format("{} {}", words.wave, row), wave_row(timeline.rows[row], timeline.bin_cycles)});
  table.add({"busy", busy_row(timeline)});
  return fmt::format("\nOne {}, {}: from cycle {}, {} a column\n{}", words.simd, title,
                     grouped(sim::cycle_number(timeline.from)), counted(timeline.bin_cycles.count(), "cycle"),
                     table.str("  "));
}

}  // namespace

std::string timeline_text(const sim::Arch& arch, const sim::Profile& profile) {
  const sim::Words& words = sim::words_of(arch);
  std::vector<std::string> legend;
  for (std::size_t phase = 0; phase < sim::kPhases; ++phase)
    legend.push_back(fmt::format("{} {}", kLetters[phase], phrase_for(arch, static_cast<sim::Phase>(phase))));
  return fmt::format("{}{}\n  {}\n  busy: the tenths of the time in which a {} issues, or _ for none\n",
                     stretch(words, "the whole run", profile.whole_run()),
                     stretch(words, "close up", profile.close_up()), fmt::join(legend, "   "), words.wave);
}

}  // namespace gpusim::report
