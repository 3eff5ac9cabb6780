import { useEffect } from "react";

const WORDING = {
  expired: {
    title: "This link no longer works",
    cause: "It has expired or was revoked, or only part of it was copied.",
  },
  "signed-out": { title: "You have signed out", cause: "This tab no longer has your link." },
};

/** What a tenant sees in place of the operator's sign-in page. */
export function PortalClosed({ reason }: { reason: keyof typeof WORDING }) {
  const { title, cause } = WORDING[reason];
  useEffect(() => {
    document.title = title;
  }, [title]);

  return (
    <main className="sign-in">
      <div className="card padded stack">
        <h1>{title}</h1>
        <p>{cause} Your webhooks are not affected.</p>
        <p className="muted">
          To manage them, go back to where you found the link and open it again, or ask whoever sent
          it for a new one.
        </p>
      </div>
    </main>
  );
}
