#include "tools/gpusim/report/program_page.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "isa/support/symbol_names.hpp"
#include "tools/gpusim/report/advice.hpp"
#include "tools/gpusim/report/svg.hpp"
#include "tools/gpusim/report/sweep_chart.hpp"

namespace gpusim::report {
namespace {

constexpr std::string_view kProgramPage{
#include "program_page.inc"
};

std::string element(std::string_view tag, std::string_view text, std::string_view attributes = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, attributes, escape_markup(text));
}

std::string cells_of(const std::vector<std::string>& row, std::string_view tag) {
  std::string cells;
  for (std::size_t column = 0; column < row.size(); ++column)
    cells += element(tag, row[column], kKernelTableAlignment[column] == 'r' ? R"( class="number")" : "");
  return cells;
}

// A row's bar is its share of the time.
std::string table_card(const ProgramOutcome& outcome) {
  const std::vector<std::vector<std::string>> rows = kernel_table(outcome);
  const std::vector<const sim::KernelProfile*> kernels = outcome.run.profile.kernels();
  const double total = outcome.run.profile.microseconds();
  std::string body;
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    body += fmt::format(R"(<tr title="{}" style="--share: {:.1f}%">{}</tr>)",
                        escape_markup(demangled(kernels[index]->symbol)),
                        total > 0 ? 100 * kernels[index]->microseconds / total : 0, cells_of(rows[index + 1], "td"));
    body += '\n';
  }
  return fmt::format(
      "<section class=\"card kernels\"><table><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></section>\n",
      cells_of(rows.front(), "th"), body);
}

std::string paste_markup(const std::vector<PasteLine>& lines) {
  std::string markup;
  for (const PasteLine& line : lines) markup += element("small", line.tool) + element("code", line.text);
  return fmt::format(R"(<div class="paste">{}</div>)", markup);
}

std::string sweep_section(const ProgramOutcome& outcome, const sim::KernelSweep& swept) {
  std::string heading = element("h2", short_name(swept.kernel->symbol)) + element("p", sweep_summary(outcome, swept));
  if (!swept.sweep) return heading;
  const sim::Arch& arch = *outcome.run.options.arch;
  const Advice advice = advise(arch, *swept.sweep);
  std::string words = element("h3", advice.verdict, R"( class="verdict")");
  if (!advice.warning.empty()) words += element("p", advice.warning);
  for (const std::string& reason : advice.reasons) words += element("p", reason);
  words += paste_markup(advice.paste);
  if (!advice.trial.empty()) words += element("p", "To build the one to time against it:") + paste_markup(advice.trial);
  return fmt::format(R"({}<section class="overview"><div><div class="card advice">{}</div>)"
                     R"(<div class="card chart">{}</div></div></section>)",
                     heading, words, sweep_chart(arch, *swept.sweep));
}

}  // namespace

std::string program_page(const ProgramOutcome& outcome) {
  std::string body = fmt::format("<header>{}</header>\n", element("h1", program_title(outcome)));
  for (const std::string& compiler : program_compilers(outcome)) body += element("p", "Compiler: " + compiler);
  for (const std::string& error : outcome.run.errors) body += element("pre", error, R"( class="card failure")");
  body += table_card(outcome);
  for (const sim::KernelSweep& swept : outcome.sweeps) body += sweep_section(outcome, swept) + '\n';
  body += element("footer", program_provenance(outcome));
  return boost::replace_first_copy(std::string(kProgramPage), "{{body}}", body);
}

}  // namespace gpusim::report
