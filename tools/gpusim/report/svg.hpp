// Drawing in SVG. Each mark carries its own colour, for programs that ignore styles, and a class that a page restyles.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gpusim::report {

// Safe as the text or a quoted attribute of HTML or XML, whatever bytes it held.
std::string escape_markup(std::string_view text);

struct Ink {
  std::string_view name;
  std::string_view colour;
};

inline constexpr Ink kPaperInk{"paper", "#ffffff"};
inline constexpr Ink kTextInk{"ink", "#1b2330"};
inline constexpr Ink kFaintInk{"faint", "#5b6675"};
inline constexpr Ink kRuleInk{"rule", "#d5dae1"};
inline constexpr Ink kBestInk{"best", "#0b8a5f"};
inline constexpr Ink kTieInk{"tie", "#7cc4a9"};
inline constexpr Ink kOtherInk{"other", "#9aa7b8"};

struct Spot {
  double x = 0;
  double y = 0;
};

struct Font {
  double size = 15;
  std::string_view anchor = "start";  // or middle, or end
  Ink ink = kTextInk;
  bool bold = false;
};

class Svg {
 public:
  Svg(double width, double height, std::string_view title);

  // `attributes` is markup.
  void rectangle(Spot corner, Spot size, Ink ink, std::string_view attributes = "");
  void line(std::span<const Spot> spots, Ink ink, double width);
  void dot(Spot centre, double radius, Ink ink);
  void text(Spot at, std::string_view words, const Font& font = {});
  // The marks between these two form a group, which a page can find by its class and move.
  void open_group(std::string_view name) { markup_ += "<g class=\"" + std::string(name) + "\">\n"; }
  void close_group() { markup_ += "</g>\n"; }

  std::string str() const { return markup_ + "</svg>\n"; }

 private:
  std::string markup_;
};

}  // namespace gpusim::report
