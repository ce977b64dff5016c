// The page's elements by their ids, and the user's files on their way in and out.
import { element } from "../../tools/gpusim/report/page/dom.js";

export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`index.html has no ${kind.name} "${id}"`);
  return found;
}

export const part = (id: string): HTMLElement => byId(id, HTMLElement);

/** Hides an element that has nothing to say. */
export function say(target: HTMLElement, text: string): void {
  target.textContent = text;
  target.hidden = text === "";
}

export function saveFile(path: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  Object.assign(element("a", ""), { href, download: path.slice(path.lastIndexOf("/") + 1) }).click();
}

/** Unlike Blob.text(), a FileReader follows a byte-order mark, as PowerShell's UTF-16 logs have. */
export function readText(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/\r\n?/g, "\n"));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}
