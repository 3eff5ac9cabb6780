/** Saves `content` as a file, with a content type that a browser never renders. */
export function download(name: string, content: string | Uint8Array): void {
  const part = typeof content === "string" ? content : new Uint8Array(content);
  const href = URL.createObjectURL(new Blob([part], { type: "application/octet-stream" }));

  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
