#include "tools/gpusim/report/svg.hpp"

#include <fmt/format.h>

#include "isa/support/encoding.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) append_utf8(valid, take_character(text));
  return valid;
}

}  // namespace

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char letter : valid_utf8(printable(text))) {
    const bool is_special = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    escaped += is_special ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return escaped;
}

Svg::Svg(double width, double height, std::string_view title)
    : markup_(fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" )"
                          R"(font-family="Helvetica, Arial, sans-serif" role="img" aria-label="{2}">)"
                          "\n",
                          width, height, escape_markup(title))) {
  rectangle({0, 0}, {width, height}, kPaperInk);
}

void Svg::rectangle(Spot corner, Spot size, Ink ink, std::string_view attributes) {
  markup_ += fmt::format(R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}" {}/>)",
                         ink.name, corner.x, corner.y, size.x, size.y, ink.colour, attributes) +
             '\n';
}

void Svg::line(std::span<const Spot> spots, Ink ink, double width) {
  std::string points;
  for (const Spot& spot : spots) points += fmt::format("{:.1f},{:.1f} ", spot.x, spot.y);
  markup_ +=
      fmt::format(
          R"(<polyline class="{}" points="{}" fill="none" stroke="{}" stroke-width="{}" stroke-linejoin="round"/>)",
          ink.name, points, ink.colour, width) +
      '\n';
}

void Svg::dot(Spot centre, double radius, Ink ink) {
  markup_ += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"/>)", ink.name, centre.x,
                         centre.y, radius, ink.colour) +
             '\n';
}

void Svg::text(Spot at, std::string_view words, const Font& font) {
  markup_ +=
      fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}" font-size="{}" text-anchor="{}" fill="{}"{}>{}</text>)",
                  font.ink.name, at.x, at.y, font.size, font.anchor, font.ink.colour,
                  font.bold ? R"( font-weight="bold")" : "", escape_markup(words)) +
      '\n';
}

}  // namespace gpusim::report
