import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import { messageOf, type Argument, type Server } from "./server";
import type { Note, Outcome, Subject } from "./shapes";
import { type Threads, argumentFor } from "./threads";
import type { Unsent } from "./unsent";

const GUIDE = "Title first, then Markdown.";
const OPTIONS = { prompt: "Add to this note…", placeHolder: GUIDE };
const NAMED_MILLISECONDS = 5000;

/** The box under some lines in which a note is written. Text that is refused goes to an editor. */
export class NoteBox {
  private opening: NodeJS.Timeout | undefined;

  constructor(
    private readonly server: Server,
    private readonly threads: Threads,
    private readonly unsent: Unsent,
  ) {
    threads.controller.options = OPTIONS;
    threads.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        isInWorkspace(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
  }

  commands(): Record<string, (reply: vscode.CommentReply) => unknown> {
    return {
      "kodex.box.save": (reply) => this.keepingText(reply, () => this.save(reply)),
      "kodex.box.draft": (reply) => this.keepingText(reply, () => this.toDraft(reply)),
      "kodex.box.append": (reply) => this.keepingText(reply, () => this.append(reply)),
      "kodex.box.confirm": (reply) =>
        this.keepingText(reply, () =>
          this.server.execute("kodex.validate", { ...this.noteOf(reply), note: reply.text }),
        ),
      "kodex.box.cancel": ({ thread, text }) => {
        this.unsent.forget(text);
        thread.dispose();
      },
    };
  }

  /** On what the cursor or selection means. What has no lines here gets a draft. */
  async open(where: Argument): Promise<unknown> {
    const editor = vscode.window.activeTextEditor;
    const [start, end] = [where.position, where.end ?? where.position] as (Position | undefined)[];
    const isHere = editor && editor.document.uri.toString() === where.uri;
    if ("title" in where || !start || !end || !isHere || !isInWorkspace(editor.document.uri)) {
      return this.server.execute("kodex.learn", where);
    }
    const subjects = await this.subjects(where);
    const first = subjects[0]?.line ? subjects[0].line - 1 : start.line;
    const last = end.character || end.line === start.line ? end.line : end.line - 1;
    // The box stands where the note will: for a cursor in a function, on its name.
    const isCursor = start.line === last;
    const range = {
      startLineNumber: (isCursor ? first : start.line) + 1,
      startColumn: 1,
      endLineNumber: (isCursor ? first : last) + 1,
      endColumn: 1,
    };
    if (this.threads.endsOn(editor.document.uri, range.endLineNumber - 1)) {
      return this.server.execute("kodex.learn", where); // VS Code would open that thread instead
    }
    // A box takes its placeholder from the controller, when it opens.
    const names = subjects.map(({ name }) => name).join(", ");
    const controller = this.threads.controller;
    controller.options = { ...OPTIONS, placeHolder: `A note on ${names}. ${GUIDE}` };
    this.unsent.place = subjects.length > 1 ? where : { ...where, target: subjects[0]?.address };
    clearTimeout(this.opening);
    try {
      return await vscode.commands.executeCommand("workbench.action.addComment", { range });
    } finally {
      // The command ends a moment before its box is there.
      this.opening = setTimeout(() => {
        controller.options = OPTIONS;
        this.unsent.place = undefined;
      }, NAMED_MILLISECONDS);
    }
  }

  /** Text that stood in a box when the window was reloaded or closed. */
  async recover(): Promise<void> {
    await this.unsent.recover(async ({ text, place }) => {
      await (place
        ? this.server.execute("kodex.learn", { ...place, text }).catch((error: unknown) => {
            this.server.log(error);
            return showText(text);
          })
        : showText(text));
      void vscode.window.showInformationMessage("kodex: This note is not saved yet.");
    });
  }

  private async save({ thread, text }: vscode.CommentReply): Promise<void> {
    const [title = "", ...rest] = text.replace(/^\s*(#+\s)?/, "").split(/\r?\n/);
    const where = await this.placeOf(thread);
    let saved: Outcome;
    try {
      saved = await this.server.execute("kodex.learn", {
        ...where,
        title,
        description: rest.join("\n"),
      });
    } catch (error) {
      await this.toDraft({ thread, text });
      void vscode.window.showErrorMessage(`kodex: ${messageOf(error)} Your text is in a draft.`);
      return;
    }
    thread.dispose();
    await this.threads.refresh(await vscode.workspace.openTextDocument(thread.uri));
    this.threads.expand(thread.uri, saved.uuid);
    if (saved.reinforced) {
      void vscode.window.showInformationMessage("kodex: A note said that already, and was kept.");
    }
  }

  private async toDraft({ thread, text }: vscode.CommentReply): Promise<void> {
    await this.server.execute("kodex.learn", { ...(await this.placeOf(thread)), text });
    thread.dispose();
  }

  private async append(reply: vscode.CommentReply): Promise<void> {
    const { uuid, uri } = this.noteOf(reply);
    const { result } = await this.server.call<Note>("get_knowledge", { uuid }, { uri });
    const description = `${result.description}\n\n${reply.text}`;
    await this.server.execute("kodex.edit", { uuid, uri, description });
  }

  private async keepingText({ text }: vscode.CommentReply, act: () => Promise<unknown>) {
    try {
      await act();
    } catch (error) {
      await showText(text);
      void vscode.window.showErrorMessage(`kodex: ${messageOf(error)} Your text is in a new tab.`);
    }
    this.unsent.forget(text);
  }

  private noteOf({ thread }: vscode.CommentReply): Argument {
    const mark = this.threads.markOf(thread);
    return mark ? argumentFor(mark, thread.uri) : { uri: thread.uri.toString() };
  }

  /** A box on one line is about the definition or key that starts there; else about its lines. */
  private async placeOf({ uri, range }: vscode.CommentThread): Promise<Argument> {
    const document = await vscode.workspace.openTextDocument(uri);
    const last = document.lineAt(Math.min(range?.end.line ?? 0, document.lineCount - 1));
    const position = { line: range?.start.line ?? 0, character: 0 };
    const cursor = { uri: uri.toString(), position };
    if (position.line === last.lineNumber) {
      const [subject] = await this.subjects(cursor);
      if (subject?.line === position.line + 1 || !subject?.line) {
        return cursor;
      }
    }
    return { ...cursor, end: { line: last.lineNumber, character: last.text.length } };
  }

  private async subjects(where: Argument): Promise<Subject[]> {
    return (await this.server.execute<{ subjects: Subject[] }>("kodex.subjects", where)).subjects;
  }
}

async function showText(content: string): Promise<void> {
  const document = await vscode.workspace.openTextDocument({ content, language: "markdown" });
  await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
}

function isInWorkspace(uri: vscode.Uri): boolean {
  return uri.scheme === "file" && vscode.workspace.getWorkspaceFolder(uri) !== undefined;
}
