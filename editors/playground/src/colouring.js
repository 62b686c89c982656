// Colours come from the TextMate grammar that prodsys makes of its own, which VS Code reads too.
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import grammar from "built/grammar";

const SCOPES = {
  comment: tags.comment,
  string: tags.string,
  constant: tags.number,
  "keyword.operator": tags.operator,
  keyword: tags.keyword,
  "entity.name.function": tags.function(tags.name),
  "entity.name.type": tags.typeName,
  support: tags.standard(tags.name),
  variable: tags.name,
};
const tokenName = (scope) => `scope_${scope.replaceAll(".", "_")}`;

const patterns = grammar.patterns.map(({ name, match, begin, end }) => ({
  token: tokenName(Object.keys(SCOPES).find((scope) => name.startsWith(scope))),
  start: new RegExp(match ?? begin, "uy"),
  end: end && new RegExp(end, "ug"),
}));

function advance(stream, pattern) {
  pattern.lastIndex = stream.pos;
  const isFound = pattern.test(stream.string);
  if (isFound) stream.pos = pattern.lastIndex;
  return isFound;
}

const language = StreamLanguage.define({
  startState: () => ({ inside: null }),
  token(stream, state) {
    if (state.inside) {
      const { token, end } = state.inside;
      if (advance(stream, end)) state.inside = null;
      else stream.skipToEnd();
      return token;
    }
    if (stream.eatSpace()) return null;
    const found = patterns.find(({ start }) => advance(stream, start));
    if (!found) stream.pos += stream.string.codePointAt(stream.pos) > 0xffff ? 2 : 1;
    if (found?.end) state.inside = found;
    return found?.token ?? null;
  },
  tokenTable: Object.fromEntries(Object.entries(SCOPES).map(([scope, tag]) => [tokenName(scope), tag])),
  languageData: { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "[", "{"] } },
});

const style = HighlightStyle.define(Object.entries(SCOPES).map(([scope, tag]) => ({ tag, class: tokenName(scope) })));

export const colouring = [language, syntaxHighlighting(style)];
