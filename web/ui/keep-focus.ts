const CONTAINERS = "dialog, li, section, main";

/**
 * Moves the keyboard's focus to the nearest container that is left when the focused element is
 * removed, such as the Delete button of a deleted row. The browser would drop it to the page's top.
 */
export function keepFocus(): void {
  let focusPath: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    focusPath = event.composedPath().filter((target) => target instanceof HTMLElement);
  });

  new MutationObserver(() => {
    if (focusPath[0]?.isConnected || document.activeElement !== document.body) return;

    const container = focusPath.find((it) => it.isConnected && it.matches(CONTAINERS));
    if (!container) return;
    container.tabIndex = -1;
    container.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
