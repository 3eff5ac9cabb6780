/** By selector, the attributes that Swagger UI leaves out and a screen reader or keyboard needs. */
const MISSING_ATTRIBUTES = [
  ["select.examples-select-element", "aria-label", "Example"],
  ["textarea.body-param__text", "aria-label", "Request body"],
  [".live-responses-table pre", "tabindex", "0"],
] as const;

/** Adds those attributes to whatever Swagger UI draws in the element. Returns a way to stop. */
export function keepAccessible(frame: HTMLElement): () => void {
  const observer = new MutationObserver(() => {
    for (const [selector, name, value] of MISSING_ATTRIBUTES) {
      for (const element of frame.querySelectorAll(selector)) element.setAttribute(name, value);
    }
  });
  observer.observe(frame, { childList: true, subtree: true });
  return () => observer.disconnect();
}
