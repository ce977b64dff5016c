// Colours for .isa, PTX and launch files. It only splits words; the engine is what reads the file.
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

type Rules = [pattern: RegExp, style: string | null][];

const STRING: Rules[0] = [/^"[^"]*"?/, "string"];
const NUMBER: Rules[0] = [/^\d\w*(\.\d\w*)?/, "number"];
const WORD: Rules[0] = [/^[\w$]+/, null];

const ISA: Rules = [
  [/^(#|\/\/).*/, "comment"],
  STRING,
  NUMBER,
  [/^%[\w.]+/, "atom"],
  [/^[a-z_]\w*(\.\w+)+/i, "typeName"],
  [/^(kernel|function|launch|const|require|include|macro|repeat|shared|constant|global|local|role)\b/i, "keyword"],
  [/^(if|else|for|in|step|while|loop|break|continue|end|return|call|branch|jump|nounroll)\b/i, "keyword"],
  WORD,
];
const PTX: Rules = [[/^\/\/.*/, "comment"], STRING, NUMBER, [/^%[\w.]+/, "atom"], [/^\.\w+/, "keyword"], [/^[a-z]\w*(\.[\w:]+)+/, "typeName"], WORD];
const YAML: Rules = [[/^#.*/, "comment"], STRING, [/^[\w.]+(?=:)/, "keyword"], NUMBER, WORD];

function language(rules: Rules, comment: string): Extension {
  return StreamLanguage.define({
    languageData: { commentTokens: { line: comment } },
    token(stream) {
      const rule = rules.find(([pattern]) => stream.match(pattern));
      if (!rule) stream.next();
      return rule?.[1] ?? null;
    },
  });
}

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
  { tag: tags.keyword, color: "var(--agprs)" },
  { tag: tags.typeName, color: "var(--waves)" },
  { tag: tags.atom, color: "var(--spill)" },
  { tag: [tags.number, tags.string], color: "var(--best)" },
]);

export function syntaxOf(path: string): Extension {
  if (/\.(isa|ptx|ya?ml)$/i.exec(path) === null) return [];
  const rules = /\.isa$/i.test(path) ? ISA : /\.ptx$/i.test(path) ? PTX : YAML;
  return [language(rules, rules === PTX ? "//" : "#"), syntaxHighlighting(colours)];
}
