// Prints each token of stdin with its scope, by the tokenizer that VS Code uses.
const fs = require("fs");
const textmate = require("vscode-textmate");
const oniguruma = require("vscode-oniguruma");

async function main(grammarPath) {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(grammarPath, "utf8"), grammarPath),
  });
  const grammar = await registry.loadGrammar("source.rule");
  const tokens = fs.readFileSync(0, "utf8").split("\n").flatMap((line) =>
    grammar.tokenizeLine(line, null).tokens.map((token) => [
      line.slice(token.startIndex, token.endIndex).trim(),
      token.scopes.at(-1),
    ]),
  );
  console.log(JSON.stringify(tokens));
}

main(process.argv[2]);
