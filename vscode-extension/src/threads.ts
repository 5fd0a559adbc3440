import * as vscode from "vscode";
import type { Position, Range } from "vscode-languageclient";
import type { Argument, Server } from "./server";
import type { Mark } from "./shapes";

const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;

const REMARKS: Record<Mark["condition"], string> = {
  fresh: "",
  unchecked: "not checked",
  unlikely: "changed, probably unaffected",
  changed: "changed",
  missing: "missing",
};

interface Shown {
  thread: vscode.CommentThread;
  mark: Mark;
}

/** Each note of the visible files, as a comment thread on its lines. */
export class Threads implements vscode.Disposable {
  readonly controller = vscode.comments.createCommentController("kodex", "kodex");
  private readonly byFile = new Map<string, Map<string, Shown>>();
  private readonly latestRequest = new Map<string, object>();
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    const refreshVisible = () => {
      for (const { document } of vscode.window.visibleTextEditors) {
        // The server reports its own faults, once.
        this.refresh(document).catch((error: unknown) => {
          server.log(error);
        });
      }
    };
    this.listeners = vscode.Disposable.from(
      server.onDidChange(refreshVisible),
      vscode.window.onDidChangeVisibleTextEditors(refreshVisible),
      vscode.workspace.onDidSaveTextDocument(refreshVisible),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.show(uri, []);
        this.byFile.delete(uri.toString());
        this.latestRequest.delete(uri.toString());
      }),
    );
  }

  dispose(): void {
    this.listeners.dispose();
    this.controller.dispose();
  }

  async refresh(document: vscode.TextDocument): Promise<void> {
    if (document.uri.scheme !== "file" || this.server.state !== "running") {
      return;
    }
    const [uri, version, request] = [document.uri.toString(), document.version, {}];
    this.latestRequest.set(uri, request);
    const { marks } = await this.server.execute<{ marks: Mark[] }>("kodex.marks", { uri });
    if (this.latestRequest.get(uri) !== request) {
      return;
    }
    if (document.version === version) {
      this.show(document.uri, marks);
    } else {
      await this.refresh(document);
    }
  }

  marksIn(uri: vscode.Uri): Mark[] {
    return this.shownIn(uri.toString()).map(({ mark }) => mark);
  }

  markOf(thread: vscode.CommentThread): Mark | undefined {
    return this.shownIn(thread.uri.toString()).find((shown) => shown.thread === thread)?.mark;
  }

  endsOn(uri: vscode.Uri, line: number): boolean {
    return this.shownIn(uri.toString()).some(({ thread }) => thread.range?.end.line === line);
  }

  expand(uri: vscode.Uri, uuid: string): void {
    const shown = this.shownIn(uri.toString()).find(({ mark }) => mark.uuid === uuid);
    if (shown) {
      shown.thread.collapsibleState = Expanded;
    }
  }

  /** Opens or closes the threads that start on a line; false if there are none. */
  toggleAt({ uri, position }: Argument): boolean {
    const line = (position as Position | undefined)?.line;
    const here = this.shownIn(String(uri))
      .map(({ thread }) => thread)
      .filter((thread) => thread.range?.start.line === line);
    const isOpen = here.every((thread) => thread.collapsibleState === Expanded);
    for (const thread of here) {
      thread.collapsibleState = isOpen ? Collapsed : Expanded;
    }
    return here.length > 0;
  }

  private shownIn(uri: string): Shown[] {
    return [...(this.byFile.get(uri)?.values() ?? [])];
  }

  /** A thread is kept for as long as its note is here: its box may hold text. */
  private show(uri: vscode.Uri, marks: Mark[]): void {
    const before = this.byFile.get(uri.toString()) ?? new Map<string, Shown>();
    const now = new Map<string, Shown>();
    const counts = new Map<string, number>();
    for (const mark of marks) {
      const count = (counts.get(mark.uuid) ?? 0) + 1;
      counts.set(mark.uuid, count);
      const key = `${mark.uuid} ${count}`;
      const known = before.get(key);
      const range = toRange(mark.range);
      const thread = known?.thread ?? this.controller.createCommentThread(uri, range, [said(mark)]);
      if (JSON.stringify(known?.mark) !== JSON.stringify(mark)) {
        thread.range = range;
        describe(thread, mark);
      }
      now.set(key, { thread, mark });
      before.delete(key);
    }
    for (const { thread } of before.values()) {
      thread.dispose();
    }
    this.byFile.set(uri.toString(), now);
  }
}

/** The position lets a finished symbol be confirmed while another is half-typed. */
export function argumentFor({ uuid, anchor, range }: Mark, uri?: vscode.Uri): Argument {
  return { uuid, anchor, uri: uri?.toString(), position: range.start };
}

export function captionOf({ proves, label, condition }: Mark): string {
  return [`${proves ? "proved by" : "on"} ${label}`, REMARKS[condition]]
    .filter(Boolean)
    .join(" · ");
}

function describe(thread: vscode.CommentThread, mark: Mark): void {
  thread.comments = [said(mark)];
  thread.label = `Note ${captionOf(mark)}`;
  thread.contextValue = mark.condition;
  const isAlarm = mark.condition === "changed" || mark.condition === "missing";
  thread.state = vscode.CommentThreadState[isAlarm ? "Unresolved" : "Resolved"];
}

function said(mark: Mark): vscode.Comment {
  return {
    author: { name: mark.shared ? "Shared note" : "Private note" },
    body: new vscode.MarkdownString(mark.markdown),
    mode: vscode.CommentMode.Preview,
  };
}

function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
