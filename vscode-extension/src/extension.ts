import * as vscode from "vscode";
import { Acts } from "./acts";
import { offerToAgents } from "./agents";
import { NoteBox } from "./box";
import { Pages, SCHEME } from "./pages";
import { install } from "./program";
import { atCursor, search } from "./prompts";
import { Queue } from "./queue";
import { type Argument, Server } from "./server";
import { Status } from "./status";
import { Threads } from "./threads";
import { Unsent } from "./unsent";
import { NotesView, ReviewView } from "./views";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (running = new Server());
  const pages = new Pages(server);
  const threads = new Threads(server);
  const unsent = new Unsent(context.globalStorageUri);
  const box = new NoteBox(server, threads, unsent);
  const acts = new Acts(server, pages, threads);
  const why = (where: Argument) => pages.showMarkdown("kodex.why", "Why", where);
  server.overrides
    .set("kodex.learn", (where) => box.open(where))
    .set("kodex.validate", (note) =>
      "other_uuid" in note || "note" in note
        ? server.execute("kodex.validate", note)
        : acts.confirm(note),
    )
    .set("kodex.markObsolete", (argument) => acts.retire(argument))
    .set("kodex.showDiff", (argument) => pages.showDiff(argument))
    .set("kodex.showNotes", async (where) => {
      if (!threads.toggleAt(where)) {
        await pages.showMarkdown("kodex.showNotes", "Notes", where);
      }
    })
    .set("kodex.why", why);
  // The client registers the server's own commands, so these have other names.
  const commands: Record<string, (subject: never) => unknown> = {
    "kodex.addNote": () => box.open(atCursor()),
    "kodex.explain": () => why(atCursor()),
    "kodex.search": () => search(server),
    "kodex.restart": () => server.restart(),
    "kodex.install": () => install().then(() => server.restart()),
    "kodex.walkthrough": () =>
      vscode.commands.executeCommand(
        "workbench.action.openWalkthrough",
        `${context.extension.id}#start`,
      ),
    ...acts.commands(),
    ...box.commands(),
  };
  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    threads,
    unsent,
    registerViews(server),
    offerToAgents(),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, pages),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      pages.forget(uri);
    }),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("kodex.path")) {
        await server.restart();
      } else if (change.affectsConfiguration("kodex")) {
        await server.settingsChanged();
      }
    }),
  );
  await server.restart();
  await box.recover();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function registerViews(server: Server): vscode.Disposable {
  const notes = new NotesView(server);
  const queue = new Queue(server);
  const review = new ReviewView(server, queue);
  const status = new Status(server, queue);
  const refresh = () => {
    queue.forget();
    notes.refresh();
    review.refresh();
    void status.refresh();
  };
  return vscode.Disposable.from(
    status,
    vscode.window.registerTreeDataProvider("kodex.notes", notes),
    vscode.window.registerTreeDataProvider("kodex.review", review),
    server.onDidChange(refresh),
    vscode.window.onDidChangeActiveTextEditor(() => {
      // With several folders, another file may mean another project.
      if ((vscode.workspace.workspaceFolders?.length ?? 0) > 1) {
        refresh();
      } else {
        notes.refresh();
      }
    }),
  );
}
