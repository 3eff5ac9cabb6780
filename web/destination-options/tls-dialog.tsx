import type { Destination, Tls } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import type { Closable } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { useForm } from "../ui/use-form.ts";
import { PemField } from "./pem-field.tsx";

const LABELS = {
  "tls.ca": "Authority",
  "tls.cert": "Client certificate",
  "tls.key": "Private key",
};

export function TlsDialog({ destination, onClose }: Closable & { destination: Destination }) {
  const { api } = useSession();
  const { id, url, tls } = destination;
  const form = useForm(LABELS, draftOf(tls));
  const isHttps = /^https:/i.test(url);

  function save(): Promise<Destination> {
    const draft = form.editsOver(draftOf(tls));
    const pem = (name: keyof typeof LABELS) => draft[name].trim() || null;
    const patch = { ca: pem("tls.ca"), cert: pem("tls.cert"), key: pem("tls.key") };
    return api.destinations.update(id, { tls: patch });
  }

  return (
    <EditDialog
      form={form}
      title="TLS"
      verb="Save"
      isReady={isHttps}
      submit={save}
      onClose={onClose}
    >
      {isHttps ? (
        <p>Paste each in PEM, or choose its file. Leave empty what the receiver does not need.</p>
      ) : (
        <p className="notice warn">First give the destination a URL that starts with https://.</p>
      )}
      <PemField
        hint="For a receiver with a private authority. It is trusted instead of the public ones."
        {...form.bind("tls.ca")}
      />
      <PemField
        hint="For mutual TLS. Any intermediate certificates go after it."
        {...form.bind("tls.cert")}
      />
      <PemField
        hint={tls?.key ? "Leave the mask to keep it." : "The certificate's, with no passphrase."}
        {...form.bind("tls.key")}
      />
    </EditDialog>
  );
}

function draftOf(tls: Tls | null): Record<keyof typeof LABELS, string> {
  return { "tls.ca": tls?.ca ?? "", "tls.cert": tls?.cert ?? "", "tls.key": tls?.key ?? "" };
}
