import { useState } from "react";
import { useSession } from "../app/session.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { DialogButton, FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { Card } from "../ui/page.tsx";

export function Secret({ id }: { id: string }) {
  const { api } = useSession();
  const [secret, setSecret] = useState<string>();
  const [overlap, setOverlap] = useState("24h");

  const actions = (
    <>
      <ActionButton
        label={secret ? "Hide" : "Reveal"}
        act={async () => (secret ? undefined : (await api.destinations.secret(id)).secret)}
        onDone={setSecret}
      />
      <DialogButton label="Rotate">
        {(close) => (
          <FormDialog
            title="Rotate the signing secret"
            verb="Rotate"
            submit={async () =>
              setSecret((await api.destinations.rotateSecret(id, { overlap })).secret)
            }
            onClose={close}
          >
            <TextField
              label="Overlap"
              required
              hint="Requests are signed with both secrets for this long. 0s ends the old one now."
              value={overlap}
              onChange={setOverlap}
            />
          </FormDialog>
        )}
      </DialogButton>
    </>
  );

  return (
    <Card title="Signing secret" actions={actions}>
      {secret ? <Copyable text={secret} /> : <code className="muted">whsec_••••••••••••••••</code>}
    </Card>
  );
}
