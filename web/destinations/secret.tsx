import { useState } from "react";
import type { Destination, Secret as Secrets } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { SCHEMES } from "../destination-options/signing-draft.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { type Closable, DialogButton } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { SecretField, TextField } from "../ui/fields.tsx";
import { Card, DescriptionList } from "../ui/page.tsx";
import { useForm } from "../ui/use-form.ts";
import { nameOf } from "./labels.tsx";

/** Secrets, and the version of the destination that they belong to. */
type Revealed = Secrets & Pick<Destination, "updatedAt">;

export function Secret({ destination }: { destination: Destination }) {
  const { api } = useSession();
  const { id, signing, updatedAt } = destination;
  const [revealed, setRevealed] = useState<Revealed>();
  // A later change may have replaced a secret, and the old one must not be copied.
  const shown = revealed && revealed.updatedAt >= updatedAt ? revealed : undefined;

  async function withVersion(secrets: Secrets): Promise<Revealed> {
    return { ...secrets, updatedAt: (await api.destinations.get(id)).updatedAt };
  }

  const actions = (
    <>
      <ActionButton
        label={shown ? "Hide" : "Reveal"}
        act={async () => (shown ? undefined : withVersion(await api.destinations.secret(id)))}
        onDone={setRevealed}
      />
      <DialogButton label="Rotate">
        {(close) => (
          <RotateDialog
            destination={destination}
            // If this read fails, the rotation has still succeeded, and Reveal shows its result.
            onRotated={(secrets) => withVersion(secrets).then(setRevealed, () => {})}
            onClose={close}
          />
        )}
      </DialogButton>
    </>
  );

  const standard = <Hidden text={shown?.secret} prefix="whsec_" />;
  const isKeyPair = signing?.preset === "ed25519";
  const ownLabel = isKeyPair ? "Ed25519 public key" : SCHEMES[signing?.preset ?? "custom"];
  const own = (
    <Hidden text={shown?.signingSecret ?? shown?.publicKey} prefix={isKeyPair ? "whpk_" : ""} />
  );
  return (
    <Card title="Signing secret" actions={actions}>
      {signing?.secret ? (
        <DescriptionList isStacked of={{ [ownLabel]: own, "Standard Webhooks": standard }} />
      ) : (
        standard
      )}
    </Card>
  );
}

function Hidden({ text, prefix }: { text: string | undefined; prefix: string }) {
  return text ? <Copyable text={text} /> : <code className="muted">{prefix}••••••••••••••••</code>;
}

interface RotateProps extends Closable {
  destination: Destination;
  onRotated: (secrets: Secrets) => Promise<void>;
}

function RotateDialog({ destination, onRotated, onClose }: RotateProps) {
  const { api } = useSession();
  const { id, signing } = destination;
  const form = useForm(
    { overlap: "Overlap", signingSecret: "New secret of the extra signature" },
    { overlap: "24h", signingSecret: "" },
  );
  const isKeyPair = signing?.preset === "ed25519";
  const signingSecret = form.values.signingSecret.trim() || undefined;

  async function rotate(): Promise<void> {
    await onRotated(await api.destinations.rotateSecret(id, { ...form.values, signingSecret }));
  }

  return (
    <EditDialog
      // The overlap is an option of this one action, and no work is lost with it.
      form={{ ...form, isEdited: signingSecret !== undefined }}
      title={`Rotate the signing secret of ${nameOf(destination)}`}
      verb="Rotate"
      submit={rotate}
      onClose={onClose}
    >
      {signing?.secret && (
        <p>A new Standard Webhooks secret is made{isKeyPair && ", and a new Ed25519 key pair"}.</p>
      )}
      {signing?.secret && !isKeyPair && (
        <SecretField
          hint="Leave it empty to keep the present one. A header that holds only one signature, as GitHub's does, changes at once."
          {...form.bind("signingSecret")}
        />
      )}
      <TextField
        required
        hint="Requests are signed with both secrets for this long. 0s ends the old one now."
        {...form.bind("overlap")}
      />
    </EditDialog>
  );
}
