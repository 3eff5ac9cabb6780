import type { ComponentType, ReactNode } from "react";
import type { Destination, DestinationPatch } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { nameOf } from "../destinations/labels.tsx";
import { ExpressionsDialog } from "../expressions/expressions-dialog.tsx";
import { type Closable, DialogButton, FormDialog, useDialog } from "../ui/dialog.tsx";
import { Card } from "../ui/page.tsx";
import { OAuth2Dialog } from "./oauth2-dialog.tsx";
import { SigningDialog } from "./signing-dialog.tsx";
import { ExpressionsSummary, OAuth2Summary, SigningSummary, TlsSummary } from "./summaries.tsx";
import { TlsDialog } from "./tls-dialog.tsx";
import "./options.css";

interface Props {
  destination: Destination;
}

interface Option {
  title: string;
  isSet: (destination: Destination) => boolean;
  /** What happens without the option. */
  unset: string;
  removal: DestinationPatch;
  removalWarning: string;
  Summary: (props: Props) => ReactNode;
  Editor: ComponentType<Props & Closable>;
}

const OPTIONS: Option[] = [
  {
    title: "Filter and transform",
    isSet: ({ channels, filter, transform }) => Boolean(channels.length || filter || transform),
    unset: "Every event of its types is sent, unchanged.",
    removal: { channels: null, filter: null, transform: null },
    removalWarning:
      "Its channels, filter and transform are deleted. It then gets every event of its types, unchanged.",
    Summary: ExpressionsSummary,
    Editor: ExpressionsDialog,
  },
  {
    title: "Extra signature",
    isSet: ({ signing }) => signing !== null,
    unset: "Requests have only the Standard Webhooks signature.",
    removal: { signing: null },
    removalWarning:
      "Its secret or key is deleted. A receiver that checks this signature will refuse requests.",
    Summary: SigningSummary,
    Editor: SigningDialog,
  },
  {
    title: "OAuth2",
    isSet: ({ auth }) => auth !== null,
    unset: "No access token is fetched.",
    removal: { auth: null },
    removalWarning: "The client secret is deleted, and requests have no access token.",
    Summary: OAuth2Summary,
    Editor: OAuth2Dialog,
  },
  {
    title: "TLS",
    isSet: ({ tls }) => tls !== null,
    unset: "The public authorities are trusted, and there is no client certificate.",
    removal: { tls: null },
    removalWarning: "The certificates and the private key are deleted.",
    Summary: TlsSummary,
    Editor: TlsDialog,
  },
];

/** Which events a destination gets, in what shape, and how they get past its receiver's checks. */
export function OptionsCard({ destination }: Props) {
  return (
    <Card title="Delivery options" isFlush>
      <ul className="items options">
        {OPTIONS.map((option) => (
          <OptionRow key={option.title} option={option} destination={destination} />
        ))}
      </ul>
    </Card>
  );
}

function OptionRow({ option, destination }: Props & { option: Option }) {
  const { api, canChange } = useSession();
  const { title, Summary, Editor } = option;
  const isSet = option.isSet(destination);
  const removing = useDialog<Destination>();

  return (
    <li aria-label={title}>
      <div className="row apart">
        <h3>{title}</h3>
        {canChange && (
          <div className="row">
            {isSet && (
              <button type="button" onClick={() => removing.open(destination)}>
                Remove
              </button>
            )}
            <DialogButton label={isSet ? "Change" : "Set up"}>
              {(close) => <Editor destination={destination} onClose={close} />}
            </DialogButton>
          </div>
        )}
      </div>
      {isSet ? <Summary destination={destination} /> : <p className="muted">{option.unset}</p>}
      {removing.subject && (
        <FormDialog
          title={`Remove “${title}” from ${nameOf(removing.subject)}?`}
          verb="Remove"
          isDangerous
          submit={() => api.destinations.update(destination.id, option.removal)}
          onClose={removing.close}
        >
          <p>{option.removalWarning}</p>
        </FormDialog>
      )}
    </li>
  );
}
