// Carries out `const`, `repeat`, `macro`, `include` and constant `if`, which the parser then never sees.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "isa/front/text/lexer.hpp"
#include "isa/front/text/parser.hpp"

namespace gpusim::isa::text {

struct Expansion {
  std::deque<SourceFile> sources;  // what the tokens point into
  std::vector<Token> tokens;
  std::vector<std::string> constants;  // those that -D may override
};

void expand(SourceFile source, const ParseOptions& options, Expansion& expansion);

}  // namespace gpusim::isa::text
