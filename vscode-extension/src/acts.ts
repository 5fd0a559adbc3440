import * as vscode from "vscode";
import { NoteItem } from "./items";
import type { Pages } from "./pages";
import { pickPlace } from "./places";
import { type Argument, type Server, messageOf } from "./server";
import { type Mark, type Note, type Outcome, isStale } from "./shapes";
import { type Threads, argumentFor, captionOf } from "./threads";

/** What a command was invoked on. From the palette it is nothing. */
type Source = NoteItem | vscode.CommentThread | { thread: vscode.CommentThread } | undefined;

interface Act {
  label: string;
  run: (note: Argument) => Promise<unknown>;
  suits?: (note: Note) => boolean;
  /** Of the notes at the cursor, it is meant for those whose code changed or went. */
  prefersStale?: boolean;
}

const hasChanged = (note: Note) => note.anchors.some(isStale);

/** All that can be done with a note, from its thread, from a view and from the palette. */
export class Acts {
  private readonly byName: Record<string, Act> = {
    diff: {
      label: "$(diff) Compare with Confirmed Code",
      run: (note) => this.pages.showDiff(note),
      suits: hasChanged,
      prefersStale: true,
    },
    confirm: { label: "$(check) Confirm…", run: (note) => this.confirm(note), prefersStale: true },
    dismiss: {
      label: "$(bell-slash) Dismiss",
      run: (note) => this.call("complete_review", note),
      suits: hasChanged,
      prefersStale: true,
    },
    edit: { label: "$(edit) Edit", run: (note) => this.server.execute("kodex.edit", note) },
    reanchor: {
      label: "$(link) Re-anchor…",
      run: (note) => this.reanchor(note),
      prefersStale: true,
    },
    prove: { label: "$(beaker) Add a Proving Test…", run: (note) => this.prove(note) },
    rule: { label: "$(law) Add a Rule…", run: (note) => this.addRule(note) },
    share: {
      label: "$(organization) Share with the Team",
      run: (note) => this.share(note),
      suits: (note) => !note.shared,
    },
    obsolete: { label: "$(archive) Retire", run: (note) => this.retire(note) },
    delete: { label: "$(trash) Delete", run: (note) => this.delete(note) },
  };

  constructor(
    private readonly server: Server,
    private readonly pages: Pages,
    private readonly threads: Threads,
  ) {}

  commands(): Record<string, (source: Source) => Promise<void>> {
    const more: Act = { label: "", run: (note) => this.offer(note) };
    return Object.fromEntries(
      Object.entries({ ...this.byName, more }).map(([name, { run, prefersStale = false }]) => [
        `kodex.item.${name}`,
        async (source: Source) => {
          const note = await this.noteOf(source, prefersStale);
          if (note) {
            await run(note);
          }
        },
      ]),
    );
  }

  /** A reason that is refused stays in its box, to be mended. */
  async confirm(note: Argument, refused?: { reason: string; message: string }): Promise<void> {
    const { title } = await this.call<Note>("get_knowledge", note);
    const reason = await vscode.window.showInputBox({
      title: `Confirm “${title}”`,
      prompt: refused ? unlinked(refused.message) : "How do you know that it still holds?",
      placeHolder: "A reason, if you like",
      value: refused?.reason,
      ignoreFocusOut: true,
    });
    if (reason !== undefined) {
      await this.server
        .execute("kodex.validate", { ...note, note: reason })
        .catch((error: unknown) => this.confirm(note, { reason, message: messageOf(error) }));
    }
  }

  async retire(note: Argument): Promise<void> {
    const { title, status } = await this.call<Note>("get_knowledge", note);
    await this.server.execute("kodex.markObsolete", note);
    const before = { status: status === "tentative" ? status : "active" };
    offer(`Retired “${title}”.`, "Undo", () => this.call("update_knowledge", note, before));
  }

  private async delete(note: Argument): Promise<void> {
    const { title } = await this.call<Note>("get_knowledge", note);
    await this.call("forget", note);
    offer(`Deleted “${title}”.`, "Undo", () => this.call("unforget", note));
  }

  private async share({ uuid, uri }: Argument): Promise<void> {
    const { result, root } = await this.server.call<{
      succeeded: [{ path: string; warning?: string }];
    }>("share_knowledge", { uuids: [uuid] }, { uri });
    const [{ path, warning }] = result.succeeded;
    offer(warning ?? `Shared. Commit ${path} for the team to get it.`, "Open", async () => {
      if (root) {
        await vscode.window.showTextDocument(vscode.Uri.joinPath(root, path));
      }
    });
  }

  private async reanchor(note: Argument): Promise<void> {
    const { title, anchors } = await this.call<Note>("get_knowledge", note);
    const lost = anchors.filter(({ state }) => state === "missing");
    const names = (lost.length ? lost : anchors).map(({ source_file, qualified_name }) =>
      qualified_name && qualified_name !== source_file
        ? `${source_file}::${qualified_name}`
        : source_file,
    );
    let anchor = note.anchor;
    if (!anchor && names.length > 1) {
      anchor = await vscode.window.showQuickPick(names, { title: "Which anchor moves?" });
      if (!anchor) {
        return;
      }
    }
    const moving = { ...note, anchor };
    const target = await pickPlace(this.server, `Re-anchor “${title}” to`, moving, "anchor");
    if (target) {
      await (anchors.length
        ? this.server.execute("kodex.reanchor", { ...moving, target })
        : this.call("link_knowledge_to_nodes", note, { node_uuids: [target] }));
    }
  }

  private async prove(note: Argument): Promise<void> {
    const title = "The test that fails if the note turns false";
    const target = await pickPlace(this.server, title, note, "test");
    if (target) {
      await this.server.execute("kodex.addProof", { ...note, target });
      tell(`The note is proved by ${target}.`);
    }
  }

  private async addRule(note: Argument): Promise<void> {
    const kind = await vscode.window.showQuickPick(
      [
        { label: "Its code may be used only from…", rule: "only_from", asks: true },
        { label: "Its code may not be used at all", rule: "only_from" },
        { label: "Its code changes together with…", rule: "changes_together", asks: true },
        { label: "It is no rule any longer" },
      ],
      { title: "Add a Rule" },
    );
    if (!kind?.rule) {
      if (kind) {
        await this.call("update_knowledge", note, { unrestricted: true, changes_together: false });
      }
      return;
    }
    const target = kind.asks ? await pickPlace(this.server, kind.label, note) : "";
    if (target === undefined) {
      return;
    }
    const level = await vscode.window.showQuickPick(
      [
        { label: "required", description: "Breaking it fails kodex check" },
        { label: "advisory", description: "Breaking it is only reported" },
      ],
      { title: "How strict is the rule?" },
    );
    if (level) {
      const rule = { ...note, rule: kind.rule, target, enforce: level.label };
      const { broken_count } = await this.server.execute<Outcome>("kodex.addRule", rule);
      tell(`The rule is set.${broken_count ? ` Uses that break it now: ${broken_count}.` : ""}`);
    }
  }

  private async offer(argument: Argument): Promise<void> {
    const note = await this.call<Note>("get_knowledge", argument);
    const acts = Object.values(this.byName).filter(({ suits }) => suits?.(note) ?? true);
    const act = await vscode.window.showQuickPick(acts, { title: note.title });
    await act?.run(argument);
  }

  private async call<Result>(tool: string, { uuid, uri }: Argument, more?: Argument) {
    return (await this.server.call<Result>(tool, { uuid, ...more }, { uri })).result;
  }

  private async noteOf(source: Source, prefersStale: boolean): Promise<Argument | undefined> {
    if (source instanceof NoteItem) {
      return source.argument;
    }
    const thread = source && "thread" in source ? source.thread : source;
    const uri = thread?.uri ?? vscode.window.activeTextEditor?.document.uri;
    const mark = thread ? this.threads.markOf(thread) : await this.pickMark(prefersStale);
    return mark && argumentFor(mark, uri);
  }

  /** The note at the cursor; if there are several or none, the user chooses. */
  private async pickMark(prefersStale: boolean): Promise<Mark | undefined> {
    const editor = vscode.window.activeTextEditor;
    if (editor) {
      await this.threads.refresh(editor.document);
    }
    const all = editor ? this.threads.marksIn(editor.document.uri) : [];
    const line = editor?.selection.active.line ?? 0;
    const around = all.filter(({ extent }) => extent.start.line <= line && line <= extent.end.line);
    const stale = around.filter(({ condition }) => !["fresh", "unchecked"].includes(condition));
    const here = prefersStale && stale.length ? stale : around;
    if (!all.length) {
      tell("This file has no notes.");
    }
    if (here.length === 1 || !all.length) {
      return here[0];
    }
    const length = ({ extent }: Mark) => extent.end.line - extent.start.line;
    const choices = (here.length ? here.sort((a, b) => length(a) - length(b)) : all).map(
      (mark) => ({
        mark,
        label: mark.title,
        description: captionOf(mark),
      }),
    );
    const options = { title: "Which note?", matchOnDescription: true };
    return (await vscode.window.showQuickPick(choices, options))?.mark;
  }
}

/** VS Code renders links in a message, and a note's title may hold one. */
function unlinked(message: string): string {
  return `kodex: ${message}`.replaceAll("](", "] (");
}

function tell(message: string): void {
  void vscode.window.showInformationMessage(unlinked(message));
}

function offer(message: string, button: string, act: () => Promise<unknown>): void {
  void vscode.window
    .showInformationMessage(unlinked(message), button)
    .then((choice) => choice && act())
    .then(undefined, (error: unknown) =>
      vscode.window.showErrorMessage(unlinked(messageOf(error))),
    );
}
