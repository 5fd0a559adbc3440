// The life of two notes. tests/editors/test_vscode.py makes the project and runs this.
import assert from "node:assert/strict";
import path from "node:path";
import { withEditor } from "./editor.mjs";
import { gesturesOn } from "./gestures.mjs";

const [extension, folder, pictures] = process.argv.slice(2);

async function walk(page, photograph) {
  const { keys, find, shown, gone, pick, run, goTo, open, write, press, thread, row, reload } =
    gesturesOn(page);
  const status = (text) => shown(".statusbar-item", text);
  const toast = (text) => find(".notification-toast", text);
  const toTab = async (name) => {
    await find(".tab", name).click();
    await shown(".tab.active", name);
  };
  const save = async () => {
    await keys.press("Control+s");
    await gone(".tab.active.dirty");
  };
  const act = async (title, label) => {
    await thread(title).getByLabel("Note Actions").click();
    await shown(".quick-input-title", title);
    await pick(label);
  };
  const unfold = async (lens, title) => {
    await find(".codelens-decoration a", lens).click();
    await thread(title).waitFor();
  };

  // On a key, in place.
  await page.getByRole("treeitem", { name: "deploy.yaml" }).dblclick();
  await shown(".codelens-decoration", "1 note");
  await goTo(3, 4);
  await run("kodex: Add Note");
  await write("db.pool", "The pool holds 5\n\n<img src=x> is only text");
  await press("Save Note");
  await thread(/Note on db.pool[^]*Private note[^]*<img src=x> is only text/).waitFor();
  assert.equal(await page.locator(".review-widget .comment-body img").count(), 0);
  assert.doesNotMatch(await thread("The pool").innerText(), /confidence/);
  await photograph("thread");

  // The window reloads with an edit unsaved, and a note on two lines half written.
  await thread("The pool").getByLabel("Edit Note").click();
  await shown(".view-line", "draft:");
  await keys.press("Control+End");
  await keys.insertText("The plan allows no more.");
  await shown(".tab.dirty", "the-pool");
  await open("billing.py");
  await shown(".codelens-decoration", "1 note");
  await goTo(6);
  await keys.press("Shift+ArrowDown");
  await keys.press("Shift+End");
  await run("kodex: Add Note");
  await write("lines 6-7 of charge", "Record each debit\n\nAuditors ask.");
  await reload();
  await shown(".tab.active", "note-on-charge");
  await shown(".view-line", "Auditors");
  await keys.press("Control+s");
  await toast("The note is saved").waitFor();
  await toTab("the-pool");
  await shown(".view-line", "allows");
  await save();
  await run("Notifications: Clear All Notifications");

  // The lines change, and their note is confirmed.
  await toTab("billing.py");
  await goTo(6, 20);
  await keys.press("Control+Shift+ArrowRight");
  await keys.insertText("credit");
  await status("2 to review");
  await find(".statusbar-item", "to review").click();
  await row("changed · charge:6-7").hover();
  await row("changed · charge:6-7").getByLabel("Compare with Confirmed Code").click();
  await shown(".monaco-diff-editor .original", "debit");
  await shown(".monaco-diff-editor .modified", "credit");
  await toTab("billing.py");
  await goTo(6, 20);
  await run("Show or Focus Hover");
  await shown(".monaco-hover", /Record each debit[^]*changed[^]*card\.credit/);
  await photograph("hover");
  await keys.press("Escape");
  await row("changed · charge:6-7").hover();
  await row("changed · charge:6-7").getByLabel("Confirm Note").click();
  await shown(".quick-input-title", "Confirm “Record each debit”");
  await keys.insertText("A credit is recorded too");
  await keys.press("Enter");
  await status("1 to review");

  // Of two notes at the cursor the nearer comes first, and Confirm means the one that is stale.
  await goTo(6, 20);
  await run("kodex: Edit Note");
  await shown(".quick-input-list .monaco-list-row.focused", /Record each debit.*on lines 6-7/);
  await shown(".quick-input-list .monaco-list-row", /on charge · changed/);
  await keys.press("Escape");
  await run("kodex: Confirm Note");
  await shown(".quick-input-title", /Confirm “(?!Record)/);
  await keys.press("Escape");
  await goTo(4, 6);
  await save();
  await run("kodex: Dismiss");
  await shown(".sidebar", "No note needs review");
  await gone(".statusbar-item", "to review");

  // The key goes, and its note is moved, shared, retired and brought back.
  await toTab("deploy.yaml");
  await goTo(3);
  await keys.press("Control+Shift+K");
  await save();
  await row("missing · ").hover();
  await row("missing · ").getByLabel("Re-anchor").click();
  await shown(".quick-input-title", "Re-anchor");
  await pick("deploy.yaml::replicas");
  await shown(".sidebar", "No note needs review");
  await unfold("2 notes", "allows no more");
  await act("The pool holds 5", "Share");
  await thread(/Shared note[^]*The pool/).waitFor();
  await act("The pool holds 5", "Retire");
  await gone(".review-widget", "The pool");
  await toast("Retired").getByRole("button", { name: "Undo" }).click();
  await shown(".codelens-decoration", "2 notes");

  await run("kodex: Search Notes");
  await page.getByPlaceholder("Search the notes").waitFor();
  await pick("auditors", "Record each debit");
  await status("Ln 6,");

  // A note that is refused goes to a draft with all its text.
  await goTo(1);
  await run("kodex: Add Note");
  await write("", `${"Too long a title. ".repeat(30)}\n\nWorth keeping.`);
  await press("Save Note");
  await toast("Your text is in a draft").waitFor();
  await shown(".tab.active", "note-on-");
  await keys.press("Control+End");
  await shown(".editor-instance .view-line", "keeping");
}

await withEditor(extension, folder, async (page) => {
  const photograph = (name) => page.screenshot({ path: path.join(pictures, `${name}.png`) });
  await walk(page, photograph).catch(async (error) => {
    await page.locator("[id='status.notifications']").click();
    await photograph("failure");
    throw error;
  });
});
