// Starts `prodsys lsp`, which does all the work.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start(fileEvents) {
  const command = vscode.workspace.getConfiguration("prodsys").get("path");
  const options = { documentSelector: [{ language: "prodsys" }], synchronize: { fileEvents } };
  client = new LanguageClient("prodsys", "prodsys", { command, args: ["lsp"] }, options);
  try {
    await client.start();
  } catch {
    const advice = 'Install prodsys with its extra "lsp", and set "prodsys.path" to the command.';
    vscode.window.showErrorMessage(`"${command} lsp" could not be started. ${advice}`);
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

function activate(context) {
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.rules");
  const onSetting = vscode.workspace.onDidChangeConfiguration(async (change) => {
    if (!change.affectsConfiguration("prodsys.path")) return;
    await deactivate();
    await start(fileEvents);
  });
  context.subscriptions.push(fileEvents, onSetting);
  return start(fileEvents);
}

module.exports = { activate, deactivate };
