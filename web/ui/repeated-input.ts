/**
 * Makes a double click, or an Enter key that is held down, count once on buttons and links.
 *
 * The gateway often answers between the two clicks. The second would then land on whatever took the
 * button's place: Resume after Pause, a dialog's Delete, or a button that a dialog was covering.
 */
export function ignoreRepeatedInput(): void {
  addEventListener("click", (event) => event.detail > 1 && ignore(event), { capture: true });
  addEventListener("keydown", (event) => event.key === "Enter" && event.repeat && ignore(event), {
    capture: true,
  });
}

function ignore(event: Event): void {
  const control = event.target instanceof Element && event.target.closest("button, a");
  // Each quick click on a pager is meant to turn a page.
  if (!control || control.closest(".pager")) return;

  event.preventDefault();
  event.stopPropagation();
}
