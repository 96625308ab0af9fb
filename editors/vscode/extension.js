// Starts `oath lsp` for Oath files.

const { workspace } = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

let client;

exports.activate = (context) => {
  const [command, ...args] = workspace.getConfiguration('oath').get('command');
  const watcher = workspace.createFileSystemWatcher('**/{*.oath,oath.toml,oath-proofs.lock}');
  context.subscriptions.push(watcher);
  client = new LanguageClient('oath', 'Oath', { command, args }, {
    documentSelector: ['file', 'untitled'].map((scheme) => ({ scheme, language: 'oath' })),
    synchronize: { fileEvents: watcher },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
