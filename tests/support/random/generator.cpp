// Operands are written as placeholders and filled in afterwards, in order, so that a seed means the same everywhere:
//   $w a word   $u a word that all lanes share   $d a pair   $p a predicate   $W $U $D $P the same, written
//   $v a word or a constant   $k a constant below 32   $c a comparison   $o an integer operation   $n a 16-byte offset
#include "tests/support/random/generator.hpp"

#include <fmt/format.h>

#include <vector>

namespace gpusim::test {
namespace {

const std::vector<std::string> kPlainStatements{
    "$W = $o.u32 $w, $v",
    "$W = $o.u32 $w, $v",
    "$W = $o.u32 $u, $w",
    "$U = $o.u32 $u, $u",
    "$U = add.u32 $u, $k",
    "$U = mad.u32 $u, $u, $k",
    "$W = mov.b32 $u",
    "$W = mov.b32 $v",
    "t = mov.b32 w0\nw0 = mov.b32 w1\nw1 = mov.b32 t",
    "$W = mad.u32 $w, $v, $u",
    "t = mul.u32 $w, $w\n$W = add.u32 t, $w",
    "t = xor.b32 $w, $w\n$W = and.b32 t, $v",
    "$W = shr.i32 $w, $k",
    "$W = shl.u32 $w, $k",
    "$W = div.u32 $w, $v",
    "$W = rem.i32 $w, $v",
    "$W = select.b32 $p, $v, $u",
    "$W, $P = add_carry.u32 $w, $w, $p",
    "$W = add.u16 $w, $w",
    "$W = cvt.i32.i8 $w",
    "$W = mad.rn.f32 $w, -$w, |$w|",
    "t = neg.f32 $w\n$W = add.rn.f32 t, $w",
    "$P = cmp.$c.u32 $w, $v",
    "$P = cmp.$c.i32 $u, $u",
    "$P = cmp.$c.u64 $d, $d",
    "$P = and.pred $p, !$p",
    "c = cmp.$c.i32 $w, $w\n$P = or.pred c, $p",
    "$P = mov.pred !$p",
    "$D = $o.u64 $d, $d",
    "$D = mad_wide.i32 $w, $v, $d",
    "$D = pack $v, $v",
    "$W, t = unpack $d",
    "t, $W = unpack $d",
    "$D = shl.u64 $d, $k",
    "$D = shr.i64 $d, 37",
    "$D = cvt.i64.i32 $w",
    "$D = select.b64 $p, $d, $d",
    "$D = mad.rn.f64 $d, $d, $d",
    "@$p $W = $o.u32 $w, $v",
    "@!$p $D = add.u64 $d, $d",
    "store.global.b32 [mine + $n], $v",
    "store.global.b32 [mine + $n], {$w, $v, $w, $u}",
    "@$p store.global.b64 [mine + $n], {$d, $d}",
    "{w0, w1, w2, w3} = load.global.b32 [mine + $n]",
    "{w3, w1} = load.global.b32 [mine + $n]",
    "@$p {w2, w0} = load.global.b32 [mine + $n]",
    "@$p $D = load.global.b64 [mine + $n]",
    "$W = atomic.global.add.u32 [mine + $n], $w",
    "store.local.b64 [array + 8], $d",
    "$W = load.local.b32 [array + 12]",
    "t = and.b32 $w, 3\nstore.local.b32 [array + t*4], $w",
    "t = and.b32 $w, 3\n$W = load.local.b32 [array + t*4]",
};

const std::vector<std::string> kCrossLaneStatements{
    "$W = shuffle.xor $w, $k", "$W = shuffle.index $w, $w", "$W = ballot $p",
    "$P = vote.any $p",        "$W = reduce.add.u32 $w",
};

struct Signature {
  int arguments = 0;
  int results = 0;
};

class Generator {
 public:
  explicit Generator(Choices& choices) : random_(choices) {}

  std::string run() {
    text_ = fmt::format("launch {{\ngrid 1\nblock {}\nseed: u32 = {}\nout: u32[{}]\n}}\n", kRandomThreads,
                        below(1 << 30), kRandomThreads * kWordsPerThread);
    signature_ = {chance(6) ? 12 + below(3) : below(5), chance(8) ? 13 : 1 + below(3)};
    callees_may_end_ = chance(6);
    for (const int count = chance(3) ? 1 + below(3) : 0; functions_ < count; ++functions_) write_function();
    write_kernel();
    return std::move(text_);
  }

 private:
  int below(int bound) { return static_cast<int>(random_() % bound); }
  bool chance(int one_in) { return below(one_in) == 0; }
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[below(static_cast<int>(choices.size()))];
  }

  std::string fill(char kind) {
    switch (kind | ' ') {
      case 'w': return fmt::format("w{}", below(words_));
      case 'u': return fmt::format("u{}", below(uniforms_));
      case 'd': return fmt::format("d{}", below(pairs_));
      case 'p': return fmt::format("p{}", below(predicates_));
      case 'v': return chance(3) ? one_of({"0", "1", "7", "16", "-1", "0x12345"}) : fill('w');
      case 'k': return std::to_string(below(32));
      case 'c': return one_of({"eq", "ne", "lt", "ge", "gt"});
      case 'o': return one_of({"add", "add", "sub", "xor", "xor", "mul", "or", "min"});
      default: return std::to_string(16 * below(4));
    }
  }

  void line(std::string_view pattern) {
    for (std::size_t i = 0; i < pattern.size(); ++i)
      text_ += pattern[i] == '$' ? fill(pattern[++i]) : std::string(1, pattern[i]);
    text_ += '\n';
  }

  static std::string repeated(int count, std::string_view pattern) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
    return text;
  }

  void declare_values(int most_words) {
    words_ = 4 + below(most_words);
    uniforms_ = 1 + below(chance(4) ? 24 : 4);
    pairs_ = 1 + below(3);
    predicates_ = 1 + below(chance(4) ? 12 : 3);
    line("local array: u32[4]\nstore.local.b32 [array], {id, 1, seed, 3}\nfuel = mov.u32 5");
    line(repeated(uniforms_, "u{0} = mad.u32 seed, 77 + {0}, {0}\n") +
         repeated(words_, "w{0} = mad.u32 id, 0x9E3779B1 + {0} * 2, $u\n"));
    line(repeated(pairs_, "d{0} = pack $w, $u\n") + repeated(predicates_, "p{0} = cmp.lt.i32 $w, $w\n"));
  }

  void write_function() {
    in_kernel_ = false;
    line(fmt::format("function f{}(mine: ptr, depth: u32, flag: pred{}) -> pred{} {{", functions_,
                     repeated(signature_.arguments, ", a{}: u32"), repeated(signature_.results, ", u32")));
    line("id, t = unpack mine\nseed = mov.u32 5");
    declare_values(chance(2) ? 4 : 24);
    line("p0 = mov.pred flag\n" + repeated(signature_.arguments, "$W = add.u32 $w, a{}\n"));
    budget_ = 12;
    block(1, false);
    if (chance(3)) {
      line("if cmp.ne.u32 depth, 0 {\ndeeper = sub.u32 depth, 1");
      call(fmt::format("f{}", functions_), "deeper");
      line("}");
    }
    line("return $p" + repeated(signature_.results, ", $w") + "\n}");
  }

  void write_kernel() {
    in_kernel_ = true;
    line(fmt::format("kernel test(seed: u32, out: ptr) {{\nid = mov.u32 %thread.x\nmine = mad_wide.u32 id, {}, out",
                     4 * kWordsPerThread));
    declare_values(chance(2) ? 8 : 36);
    for (budget_ = 10 + below(60); budget_ > 0;) {
      if (!chance(5)) {
        statement(0, false);
        continue;
      }
      // Only here is it plain which lanes are together.
      const std::string around = one_of({"", "if $p {", fmt::format("for i{} in 0..3 {{", ++labels_)});
      line(around + "\n" + one_of(kCrossLaneStatements));
      statement(1, false);
      line(around.empty() ? "" : "}");
    }
    line(repeated(words_, "store.global.b32 [mine + 64 + {0} * 4], w{0}\n") +
         repeated(pairs_, "store.global.b64 [mine + 224 + {0} * 8], d{0}\n"));
    line("t = mov.u32 0\n" + repeated(uniforms_, "t = mad.u32 t, 31, u{}\n") +
         repeated(predicates_, "t, c = add_carry.u32 t, t, p{}\n"));
    line("store.global.b32 [mine + 248], t\n}");
  }

  void call(const std::string& callee, std::string_view depth) {
    line(fmt::format("c:pred{} = call {}, mine, {}, $p:pred{}", repeated(signature_.results, ", r{}"), callee, depth,
                     repeated(signature_.arguments, ", $v")));
    line("$P = mov.pred c\n" + repeated(signature_.results, "$W = xor.b32 $w, r{}\n"));
  }

  std::string condition() {
    return one_of(
        {"$p", "!$p", "cmp.lt.i32 $w, $w", "cmp.lt.i32 $u, $u", "cmp.lt.u32 id, $k", "cmp.lt.i32 seed, 500000000"});
  }

  void block(int depth, bool in_loop) {
    for (int count = 1 + below(chance(4) ? 16 : 4); count > 0; --count) statement(depth, in_loop);
  }

  void statement(int depth, bool in_loop) {
    const int kind = --budget_ < 0 || depth > 4 ? -1 : below(24);
    if (kind == 0 || kind == 1 || kind == 2) return branch(depth, in_loop);
    if (kind == 3 || kind == 4) return loop(depth);
    if (kind == 5) return tangle(depth, in_loop);
    if ((kind == 6 || kind == 7) && in_loop) return line(one_of({"break if ", "continue if "}) + condition());
    if (kind == 8 && chance(3) && (in_kernel_ || callees_may_end_))
      return line("t = and.b32 $w, 7\nend if cmp.eq.u32 t, 3");
    if (kind == 9 && !in_kernel_ && chance(2))
      return line("if " + condition() + " {\nreturn $p" + repeated(signature_.results, ", $v") + "\n}");
    if (kind == 10 && functions_ > 0) return call(fmt::format("f{}", below(functions_)), "1");
    if (kind == 11 && functions_ > 1 && in_kernel_) {
      line("target = select.b64 $p, &f0, &f1");
      return call("target", "2");
    }
    line(one_of(kPlainStatements));
  }

  void branch(int depth, bool in_loop) {
    line("if " + condition() + " {");
    block(depth + 1, in_loop);
    if (chance(2)) {
      line("} else {");
      block(depth + 1, in_loop);
    }
    line("}");
  }

  // The counter is uniform even where the count is not, and is read after the loop.
  void loop(int depth) {
    const int label = ++labels_;
    line(fmt::format("n{} = and.b32 {}, {}", label, one_of({"$w", "$u", "7"}), depth == 0 ? 7 : 3));
    if (chance(3)) {
      const std::string counter = fmt::format("i{}", label);
      line(fmt::format("{0} = mad.u32 n{1}, 2, 2\nwhile cmp.{2}.i32 {0}, 0 {{\n{0} = sub.u32 {0}, 2", counter, label,
                       one_of({"ne", "gt", "ge"})));
    } else {
      line(fmt::format("for i{0} in 0..n{0} {{", label));
    }
    line(fmt::format("$W = add.u32 $w, i{}", label));
    block(depth + 1, true);
    line(fmt::format("}}\n$W = add.u32 $w, i{}", label));
  }

  // Labels with jumps among them either way, which makes irreducible graphs. Fuel bounds the jumps back.
  void tangle(int depth, bool in_loop) {
    const int label = ++labels_;
    const int count = 2 + below(3);
    line(fmt::format("branch $p, L{}_{}", label, below(count)));
    for (int i = 0; i < count; ++i) {
      line(fmt::format("L{}_{}:", label, i));
      statement(depth + 1, in_loop);
      line(one_of({"c = cmp.gt.i32 fuel, 0, $p", "c = cmp.gt.i32 fuel, 0"}));
      line(fmt::format("fuel = sub.i32 fuel, 1\nbranch c, L{}_{}", label, below(count)));
    }
  }

  Choices& random_;
  std::string text_;
  Signature signature_;  // of every function, so that any can be called through a pointer
  int functions_ = 0;
  bool callees_may_end_ = false;
  bool in_kernel_ = false;
  int words_ = 0;
  int uniforms_ = 0;
  int pairs_ = 0;
  int predicates_ = 0;
  int budget_ = 0;
  int labels_ = 0;
};

}  // namespace

std::string random_program(Choices& choices) { return Generator(choices).run(); }

}  // namespace gpusim::test
