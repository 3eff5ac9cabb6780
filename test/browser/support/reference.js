// These use Swagger UI's class names, because a search by role is slow on a page of this size.

/** Opens an operation of the reference and presses "Try it out". */
export async function tryOut(page, operationId) {
  const operation = page.locator(`.opblock[id$="-${operationId}"]`);
  await operation.locator(".opblock-summary-control").click();
  await operation.locator(".try-out__btn").click();
  return operation;
}

/** Waits until the operation's id field has been filled with this id. */
export function filledWith(operation, id) {
  return operation.locator(`[data-param-in="path"] input[value="${id}"]`).waitFor();
}

/** Presses "Execute", and resolves to the answer that the page then shows. */
export async function execute(operation) {
  await operation.locator(".execute").click();
  const answer = operation.locator(".live-responses-table .response");
  const status = Number.parseInt(await answer.locator(".response-col_status").textContent(), 10);
  return { status, body: JSON.parse(await answer.locator("pre").first().textContent()) };
}
