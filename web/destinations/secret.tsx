import { useState } from "react";
import type { Destination } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { type Closable, DialogButton } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { Card } from "../ui/page.tsx";
import { useForm } from "../ui/use-form.ts";
import { nameOf } from "./labels.tsx";

export function Secret({ destination }: { destination: Destination }) {
  const { api } = useSession();
  const { id } = destination;
  const [secret, setSecret] = useState<string>();

  const actions = (
    <>
      <ActionButton
        label={secret ? "Hide" : "Reveal"}
        act={async () => (secret ? undefined : (await api.destinations.secret(id)).secret)}
        onDone={setSecret}
      />
      <DialogButton label="Rotate">
        {(close) => (
          <RotateDialog destination={destination} onRotated={setSecret} onClose={close} />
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

interface RotateProps extends Closable {
  destination: Destination;
  onRotated: (secret: string) => void;
}

function RotateDialog({ destination, onRotated, onClose }: RotateProps) {
  const { api } = useSession();
  const form = useForm({ overlap: "Overlap" }, { overlap: "24h" });

  async function rotate(): Promise<void> {
    onRotated((await api.destinations.rotateSecret(destination.id, form.values)).secret);
  }

  return (
    <EditDialog
      // The overlap is an option of this one action, and no work is lost with it.
      form={{ ...form, isEdited: false }}
      title={`Rotate the signing secret of ${nameOf(destination)}`}
      verb="Rotate"
      submit={rotate}
      onClose={onClose}
    >
      <TextField
        required
        hint="Requests are signed with both secrets for this long. 0s ends the old one now."
        {...form.bind("overlap")}
      />
    </EditDialog>
  );
}
