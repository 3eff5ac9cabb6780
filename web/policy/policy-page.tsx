import "./no-eval.ts";
import { useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import type { Destination } from "../../src/client/index.ts";
import { effectiveSettings } from "../../src/model/effective-settings.ts";
import { describeRetryPolicy } from "../../src/model/retry-policy.ts";
import type { SettingsLayers } from "../../src/model/settings.ts";
import { usePolledQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { useUnsavedEdits } from "../app/unsaved-edits.ts";
import { nameOf } from "../destinations/labels.tsx";
import { Card, Page } from "../ui/page.tsx";
import { ErrorNotice, Loaded } from "../ui/states.tsx";
import { useSingleAction } from "../ui/use-single-action.ts";
import { type Edits, preview, toPatch } from "./edits.ts";
import { PolicyForm } from "./policy-form.tsx";
import { PolicySummary } from "./published-policy.tsx";

export default function PolicyPage({ id }: { id: string }) {
  const { api } = useSession();
  // Polled, so that the preview includes what someone else saves while this form is open.
  const query = usePolledQuery(["destination to edit", id], () =>
    Promise.all([api.destinations.get(id), api.destinations.settings(id)]),
  );
  return (
    <Loaded query={query}>
      {([destination, layers]) => <Editor destination={destination} layers={layers} />}
    </Loaded>
  );
}

function Editor({ destination, layers }: { destination: Destination; layers: SettingsLayers }) {
  const { api } = useSession();
  const [, navigate] = useLocation();
  const [edits, setEdits] = useState<Edits>({ texts: {} });
  const patch = toPatch(layers, edits);
  const markSaved = useUnsavedEdits(Object.keys(patch).length > 0);
  const back = `/destinations/${destination.id}`;
  const save = useSingleAction(
    () => api.destinations.update(destination.id, patch),
    () => {
      markSaved();
      navigate(back);
    },
  );

  // While a value is invalid, keep showing the last valid settings.
  const result = preview(layers, edits);
  const lastValid = useRef(effectiveSettings(layers.own, layers.defaults));
  if (result.kind === "valid") lastValid.current = result.settings;
  const isInvalid = result.kind === "invalid";

  const actions = (
    <>
      <Link to={back} className="button">
        Cancel
      </Link>
      <button type="submit" className="primary" disabled={isInvalid} aria-disabled={save.isPending}>
        Save policy
      </button>
    </>
  );

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.start();
      }}
    >
      <Page
        title="Edit policy"
        parent={{ to: back, title: nameOf(destination) }}
        lead="What you type is stored. An empty field follows its default, which is shown in grey."
        actions={actions}
      >
        <ErrorNotice message={save.error?.message} />
        <div className="columns even">
          <PolicyForm
            layers={layers}
            edits={edits}
            settings={lastValid.current}
            problems={isInvalid ? result.problems : {}}
            onChange={setEdits}
          />
          <div className="sticky">
            <Card title="Schedule">
              {isInvalid && (
                <p className="notice warn">
                  This is out of date until the marked fields are corrected.
                </p>
              )}
              <PolicySummary policy={describeRetryPolicy(lastValid.current)} />
            </Card>
          </div>
        </div>
      </Page>
    </form>
  );
}
