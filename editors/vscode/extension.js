const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("rulec").get("command");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "rule" }));
  client = new LanguageClient("rulec", "rulec", { command, args }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
